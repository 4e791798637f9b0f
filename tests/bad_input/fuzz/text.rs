//! Mutations of text in any language. Most keep its syntax, so that they get past the parser.

use ptxe_tests::Random;

const NUMBERS: &str = "0 1 2 3 -1 8 16 31 32 64 255 256 65536 2147483648 4294967295 \
                       0xffffffffffffffff 18446744073709551615 0f7FC00000";
const MARKS: &str = "{ } [ ] ( ) < > ; , . : \" ' \\ / * | & ! ? = # @ % $ ${ => - _ é \0 \n";

pub fn words(text: &str) -> Vec<&str> {
    let is_separator = |next: char| !(next.is_ascii_alphanumeric() || "_$%".contains(next));
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}

/// Makes a few changes to `text`. Given a line, they fall on it or on the next few.
pub fn mutate(text: &str, focus: Option<usize>, donor: &str, random: &mut Random) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for _ in 0..=random.below(3) / 2 + random.below(8) / 7 {
        let here = match focus {
            Some(line) => (line + random.index(3) * random.index(4)).min(lines.len() - 1),
            None => random.index(lines.len()),
        };
        change_line(&mut lines, here, donor, random);
    }
    lines.join("\n")
}

pub fn change_line(lines: &mut Vec<String>, here: usize, donor: &str, random: &mut Random) {
    let there = random.index(lines.len());
    match random.below(12) {
        0 if lines.len() > 4 => _ = lines.remove(here),
        1 => lines.swap(here, there),
        2 => lines.insert(here, lines[there].clone()),
        3 | 4 => change_marks(&mut lines[here], random),
        choice => {
            let nearby = lines[here.saturating_sub(20)..lines.len().min(here + 20)].join("\n");
            change_word(&mut lines[here], if choice < 7 { donor } else { &nearby }, random);
        }
    }
}

fn change_marks(line: &mut String, random: &mut Random) {
    let mut places: Vec<usize> = line.char_indices().map(|(place, _)| place).collect();
    places.push(line.len());
    let first = random.index(places.len());
    let last = (first + random.index(3) * random.index(4)).min(places.len() - 1);
    let range = places[first]..places[last];
    let new = match random.below(8) {
        0 | 1 => String::new(),
        2 => line[range.clone()].repeat(*random.pick(&[2, 3, 40, 3000])),
        _ => random.pick(&MARKS.split(' ').collect::<Vec<_>>()).to_string(),
    };
    line.replace_range(range, &new);
}

fn change_word(line: &mut String, source: &str, random: &mut Random) {
    let (own, pool) = (words(line), words(source));
    if own.is_empty() || pool.is_empty() {
        return;
    }
    let old = *random.pick(&own);
    let alike: Vec<&str> = pool.iter().copied().filter(|word| word[..1] == old[..1]).collect();
    let new = match random.below(8) {
        0 => *random.pick(&pool),
        _ if alike.is_empty() || old.starts_with(|first: char| first.is_ascii_digit()) => {
            *random.pick(&NUMBERS.split(' ').collect::<Vec<_>>())
        }
        _ => *random.pick(&alike),
    };
    let start = old.as_ptr() as usize - line.as_ptr() as usize;
    line.replace_range(start..start + old.len(), new);
}
