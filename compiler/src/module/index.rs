//! Builds a module's symbols from the top level of its sources, and links them.

use ptxe_syntax::{self as ast, Linkage, Space};
use rustc_hash::FxHashMap;

use super::common::Commons;
use super::data::Initialization;
use super::signature::kernel_signature;
use super::{FunctionHeader, Module, Shape, Signature, Source, Symbol, declared_names};
use crate::diagnostic::{Fault, Problem};
use crate::ir::FunctionId;
use crate::limits::{MAX_COUNTED_VARIABLES, MAX_DATA_BYTES, MAX_OPAQUE_VARIABLES};
use crate::{DataVariable, ParameterKind};

pub fn build(sources: &[Source]) -> (Module, Vec<Problem>) {
    let mut module =
        Module { private_symbols: vec![FxHashMap::default(); sources.len()], ..Module::default() };
    module.data.align = 256;
    let mut problems = Vec::new();
    let mut trees = Vec::new();
    for source in sources {
        let (tree, errors) = ast::parse_module(&source.text);
        problems.extend(source.syntax_problems(errors));
        problems.extend(read_directives(&mut module, source, &tree).err());
        trees.push(tree);
    }

    let mut nested: Vec<_> =
        trees.iter().zip(sources).map(|(tree, source)| nested_data(tree, source)).collect();
    let (mut commons, mut counted) = (Commons::default(), 0);
    for ((tree, nested), source) in trees.iter_mut().zip(&mut nested).zip(sources) {
        tree.variables.retain(|variable| {
            let checked =
                count_names(&mut counted, variable).and_then(|()| commons.add(variable, source));
            let location = source.location(variable.name.span);
            checked.map_err(|fault| problems.push(fault.at(location))).is_ok()
        });
        nested.retain(|variable| count_names(&mut counted, variable).is_ok());
    }

    // The first to claim a name keeps it, so stronger definitions go first.
    let mut initializers = Vec::new();
    for strength in [Strength::Strong, Strength::Common, Strength::Weak, Strength::Declared] {
        for (index, tree) in trees.iter().enumerate() {
            let (source, commons) = (&sources[index], &commons);
            let mut indexer = Indexer { module: &mut module, source, index, strength, commons };
            for variable in &tree.variables {
                let added = (0..).zip(declared_names(variable)).try_for_each(|(number, name)| {
                    let data = indexer.add_variable(variable, &name, number)?;
                    initializers.extend(data.map(|data| (index, variable, data)));
                    Ok(())
                });
                let location = source.location(variable.name.span);
                problems.extend(added.err().map(|fault: Fault| fault.at(location)));
            }
            problems.extend(
                tree.functions.iter().filter_map(|function| indexer.add_function(function).err()),
            );
            if strength == Strength::Weak {
                problems.extend(
                    tree.aliases.iter().filter_map(|&alias| indexer.add_alias(alias).err()),
                );
            }
        }
    }

    for (index, variable) in nested
        .iter()
        .enumerate()
        .flat_map(|(index, found)| found.iter().map(move |variable| (index, variable)))
    {
        let location = sources[index].location(variable.name.span);
        // The translator reports a bad declaration, if a kernel reaches it.
        let Ok(shape) = Shape::of(variable) else { continue };
        let position = module.data.variables.len();
        if declared_names(variable)
            .all(|name| add_data(&mut module, variable, &name, &shape).is_ok())
        {
            module.nested_data.insert(location.0, position);
            initializers.push((index, variable, (position, shape)));
        }
    }

    module.place_functions(sources);
    join_parts(&mut module);

    let mut total_bytes = 0;
    for (source, declaration, (variable, shape)) in initializers {
        let Some(initializer) = &declaration.initializer else { continue };
        let name = declaration.name.span;
        let mut initialization = Initialization {
            module: &mut module,
            source,
            variable,
            shape: &shape,
            name,
            total_bytes: &mut total_bytes,
        };
        if let Err((span, fault)) = initialization.apply(initializer) {
            problems.push(fault.at(sources[source].location(span)));
        }
    }
    (module, problems)
}

/// Adds to the number of variables that are declared with a count.
fn count_names(counted: &mut u64, variable: &ast::Variable) -> Result<(), Fault> {
    let total = counted.saturating_add(variable.count.unwrap_or(0));
    if total > MAX_COUNTED_VARIABLES {
        return Err(Fault::unsupported(format!(
            "the module exceeds the limit of {MAX_COUNTED_VARIABLES} variables declared with a count"
        )));
    }
    *counted = total;
    Ok(())
}

/// The `.global` and `.const` variables that are declared inside functions. Compilers write none,
/// so a body is parsed only if one of these words stands alone in it.
fn nested_data<'t>(tree: &ast::Module, source: &'t Source) -> Vec<ast::Variable<'t>> {
    let declares_data = |span: &ast::Span| {
        let body = &source.text.as_bytes()[span.start as usize..span.end as usize];
        let mut starts = [".global", ".const"]
            .into_iter()
            .flat_map(|word| memchr::memmem::find_iter(body, word));
        starts.any(|start| !body[..start].last().is_some_and(u8::is_ascii_alphanumeric))
    };
    let bodies = tree.functions.iter().filter_map(|function| function.body).filter(declares_data);
    let statements = bodies.flat_map(|span| ast::parse_body(&source.text, span).0);
    let data = statements.filter_map(|statement| match statement {
        ast::Statement::Variable(variable)
            if matches!(variable.space, Space::Global | Space::Const) =>
        {
            Some(*variable)
        }
        _ => None,
    });
    data.collect()
}

fn read_directives(
    module: &mut Module,
    source: &Source,
    tree: &ast::Module,
) -> Result<(), Problem> {
    module.version = module.version.max(tree.version.unwrap_or_default());
    let architectures = tree.target.iter().filter_map(|word| {
        word.text.split_once('_')?.1.trim_end_matches(char::is_alphabetic).parse::<u32>().ok()
    });
    module.architecture = architectures.fold(module.architecture, u32::max);
    match tree.address_size {
        Some((bits, span)) if bits != 64 => {
            Err(Fault::unsupported("only `.address_size 64` is supported")
                .at(source.location(span)))
        }
        _ => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strength {
    Strong,
    Common,
    Weak,
    Declared,
}

/// Adds the items of one source that have one strength.
struct Indexer<'a> {
    module: &'a mut Module,
    source: &'a Source,
    index: usize,
    strength: Strength,
    commons: &'a Commons,
}

impl Indexer<'_> {
    /// Whether an item is to be added now.
    fn claims(&mut self, name: &str, linkage: Linkage, is_defined: bool) -> Result<bool, Fault> {
        let strength = match linkage {
            _ if !is_defined => Strength::Declared,
            Linkage::Common => Strength::Common,
            Linkage::Weak => Strength::Weak,
            _ => Strength::Strong,
        };
        let is_taken = match strength {
            _ if strength != self.strength => return Ok(false),
            Strength::Declared => self.module.symbol(self.index, name).is_some(),
            _ => self.symbols(linkage).contains_key(name),
        };
        if is_taken && strength == Strength::Strong {
            return Err(format!("`{name}` is defined twice").into());
        }
        Ok(!is_taken)
    }

    fn symbols(&mut self, linkage: Linkage) -> &mut FxHashMap<String, Symbol> {
        match linkage {
            Linkage::Private | Linkage::Extern => &mut self.module.private_symbols[self.index],
            _ => &mut self.module.public_symbols,
        }
    }

    /// Gives the position and shape of a variable that went into the module's data.
    fn add_variable(
        &mut self,
        variable: &ast::Variable,
        name: &str,
        number: u64,
    ) -> Result<Option<(usize, Shape)>, Fault> {
        if !self.claims(name, variable.linkage, variable.linkage != Linkage::Extern)? {
            return Ok(None);
        }
        let mut shape = Shape::of(variable)?;
        let location = self.source.location(variable.name.span);
        match (self.commons.get(name), variable.linkage) {
            (Some(common), Linkage::Common) if common.chosen != location => return Ok(None),
            (Some(common), Linkage::Common | Linkage::Visible) => common.fit(name, &mut shape)?,
            _ => {}
        }
        let mut data = None;
        let symbol = match variable.space {
            Space::Global | Space::Const if variable.linkage == Linkage::Extern => Symbol::Missing,
            Space::Global | Space::Const => {
                let index = add_data(self.module, variable, name, &shape)?;
                data = Some((index, shape.clone()));
                Symbol::Data { index, shape }
            }
            Space::Shared | Space::Local if variable.initializer.is_some() => {
                return Err("only `.global` and `.const` variables can have an initialiser".into());
            }
            Space::Shared => Symbol::Shared((location.0, number), shape),
            Space::Local => Symbol::Local,
            Space::Tex => {
                return Err(Fault::unsupported(
                    "the `.tex` space is obsolete; declare a `.global .texref`",
                ));
            }
            Space::Reg | Space::Param => {
                return Err("this space exists only inside a function".into());
            }
        };
        self.symbols(variable.linkage).insert(name.to_owned(), symbol);
        Ok(data)
    }

    fn add_function(&mut self, function: &ast::Function) -> Result<(), Problem> {
        let name = function.name.text;
        let location = self.source.location(function.name.span);
        if function.linkage == Linkage::Common {
            return Err(Fault::from("a function cannot be `.common`").at(location));
        }
        if !self
            .claims(name, function.linkage, function.body.is_some())
            .map_err(|fault| fault.at(location))?
        {
            return Ok(());
        }
        let id = FunctionId(self.module.functions.len() as u32);
        let signature = Signature::of(&function.signature, |span| self.source.location(span))?;
        if function.is_kernel
            && function.body.is_some()
            && !self.module.kernel_index.contains_key(name)
        {
            let kernel =
                kernel_signature(function, &signature).map_err(|fault| fault.at(location))?;
            self.module.kernel_index.insert(name.to_owned(), (self.module.kernels.len(), id));
            self.module.kernels.push(kernel);
        }
        // `nvcc -rdc` links NVIDIA's device runtime in, which calls their driver. Rows stand in for it.
        let is_replaced = name.starts_with("__cudaCDP2") || name == "cudaGraphSetConditional";
        let (is_kernel, body) = (function.is_kernel, function.body.filter(|_| !is_replaced));
        self.module.functions.push(FunctionHeader {
            name: name.to_owned(),
            location,
            source: self.index,
            is_kernel,
            signature: signature.into(),
            body,
        });
        self.symbols(function.linkage).insert(name.to_owned(), Symbol::Function(id));
        Ok(())
    }

    fn add_alias(&mut self, (alias, existing): (ast::Word, ast::Word)) -> Result<(), Problem> {
        let Some(symbol @ Symbol::Function(_)) =
            self.module.symbol(self.index, existing.text).cloned()
        else {
            let message = format!("`{}` is not a function that this module defines", existing.text);
            return Err(Fault::from(message).at(self.source.location(existing.span)));
        };
        self.module.public_symbols.entry(alias.text.to_owned()).or_insert_with(|| symbol.clone());
        self.symbols(Linkage::Private).insert(alias.text.to_owned(), symbol);
        Ok(())
    }
}

/// Gives a variable its offset in its part of the data.
fn add_data(
    module: &mut Module,
    variable: &ast::Variable,
    name: &str,
    shape: &Shape,
) -> Result<usize, Fault> {
    let (data, is_constant) = (&mut module.data, variable.space == Space::Const);
    let is_managed = variable.is_managed && !is_constant && shape.kind() == ParameterKind::Bytes;
    let end = match (is_constant, is_managed) {
        (true, _) => &mut module.constant_bytes,
        (_, true) => &mut module.managed_bytes,
        _ => &mut data.size,
    };
    // 16-bit atomics may work on the whole word around them.
    let offset = end.next_multiple_of(shape.align.max(4));
    *end = (offset + shape.size.max(1)).next_multiple_of(4);
    data.align = data.align.max(shape.align);
    if data.size + module.constant_bytes + module.managed_bytes > MAX_DATA_BYTES {
        return Err(
            format!("the module's variables exceed the limit of {MAX_DATA_BYTES} bytes").into()
        );
    }
    if shape.kind() != ParameterKind::Bytes {
        module.opaque_variables += shape.size / u64::from(shape.ty.bytes());
        if module.opaque_variables > MAX_OPAQUE_VARIABLES {
            return Err(format!("the module exceeds the limit of {MAX_OPAQUE_VARIABLES} textures, samplers and surfaces").into());
        }
    }
    module.variable_index.entry(name.to_owned()).or_insert(data.variables.len());
    data.variables.push(DataVariable {
        name: name.to_owned(),
        kind: shape.kind(),
        offset,
        size: shape.size,
        is_constant,
        is_managed,
        initial_bytes: Vec::new(),
        initial_fields: Vec::new(),
    });
    Ok(data.variables.len() - 1)
}

/// Constants come first: the offset of one is its address in the constant space, which must fit in
/// 32 bits. Managed variables come last.
fn join_parts(module: &mut Module) {
    let data = &mut module.data;
    let behind = |end: u64, bytes| end.next_multiple_of(if bytes > 0 { data.align } else { 1 });
    let start = behind(module.constant_bytes, data.size);
    let managed_offset = behind(start + data.size, module.managed_bytes);
    for variable in data.variables.iter_mut().filter(|variable| !variable.is_constant) {
        variable.offset += if variable.is_managed { managed_offset } else { start };
    }
    (data.managed_offset, data.size) = (managed_offset, managed_offset + module.managed_bytes);
}
