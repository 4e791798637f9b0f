//! The manual page, the completions, and colour.

use std::fs;
use std::process::Command;

use ptxe_tests::{Run, in_repository};

use crate::{Folder, on_a_terminal};

/// The words of `command` and of each command below it, with its `-h`.
fn helps(folder: &Folder, command: &str) -> Vec<(String, String)> {
    let help = folder.ptxe(command).arg("-h").run().success();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let mut all: Vec<_> = (names.filter(|name| *name != "help"))
        .flat_map(|name| helps(folder, &format!("{command} {name}")))
        .collect();
    all.push((command.to_owned(), help));
    all
}

#[test]
fn the_manual_page_and_the_docs_have_every_command_and_option() {
    let folder = Folder::new();
    let page = folder.ptxe("generate man").run().success().replace("\\-", "-");
    let files = fs::read_dir(in_repository("docs")).unwrap();
    let docs: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let helps = helps(&folder, "");
    assert!(helps.iter().any(|(command, _)| command == " workarounds verify"));
    for (command, help) in helps {
        let heading = format!(".SH \"PTXE{}\"", command.to_uppercase());
        assert!(command.is_empty() || page.contains(&heading), "{heading}");
        assert!(docs.contains(&format!("ptxe{command}")), "the docs lack `ptxe{command}`");
        let words = help.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        for option in words.filter(|word| word.starts_with("--")) {
            assert!(page.contains(option), "the page lacks `ptxe{command} {option}`");
            assert!(docs.contains(option), "the docs lack `ptxe{command} {option}`");
        }
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::new();
    folder.write("completions", folder.ptxe("generate bash").run().success());
    let script = r#". ./completions; COMP_WORDS=(ptxe "$@"); COMP_CWORD=$#
        _ptxe ptxe "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in
        [("expl", "explain\n"), ("run --gr", "--grid\n"), ("compile --emit z", "zebin\n")]
    {
        let mut bash = Command::new("bash");
        bash.args(["-c", script, "bash"]).args(typed.split(' ')).current_dir(folder.path(""));
        assert_eq!(bash.run().success(), offered);
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let folder = Folder::new();
    for line in ["--help", "frobnicate", "check saxpy.ptx --target bmg", "explain absent.ptx"] {
        let command = |no_color| {
            let mut command = folder.ptxe(line);
            command.env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
            command.env("TERM", "xterm").env("NO_COLOR", no_color);
            command
        };
        assert!(on_a_terminal(command("")).contains(&0x1b), "{line}");
        let plain = on_a_terminal(command("1"));
        assert!(!plain.is_empty() && !plain.contains(&0x1b), "{line}");
        assert!(!command("").run().to_string().contains('\x1b'), "{line}");
    }
}
