//! Reads from a Python file's text what it may define, with no Python.
//!
//! A name too many only costs a start of the interpreter, which then says that it is not there. A name too few would
//! let a built-in function run in place of the site's, so every doubt counts as a name.

use std::collections::BTreeSet;

use brine_wire::{PythonKind, PythonModule};

use super::statements::{Statement, is_name, literal, statements};

/// With these a module can define functions whose names are not in its text.
const DYNAMIC: [&str; 5] = ["globals()", "locals()[", "vars()", "setattr(sys.modules", "setattr(_"];

pub fn module(kind: PythonKind, path: &str, label: String, stem: &str, text: &str) -> PythonModule {
    let statements = statements(text);
    let mut findings = Findings {
        names: vec![stem],
        name_variables: BTreeSet::from(["__virtualname__", "__virtual_aliases__"]),
        open: path.ends_with("/__init__.py"),
        ..Findings::default()
    };
    for statement in &statements {
        findings.read(statement);
    }
    PythonModule {
        kind,
        path: path.into(),
        label,
        names: findings.module_names(),
        functions: findings.public_functions(),
        open: findings.open,
    }
}

/// A function or a class that is not within another.
#[derive(Clone, Copy)]
struct Block<'a> {
    indent: usize,
    name: &'a str,
}

struct Assignment<'a> {
    target: &'a str,
    value: &'a [&'a str],
}

/// What the statements so far have shown.
#[derive(Default)]
struct Findings<'a> {
    /// What the module may be called.
    names: Vec<&'a str>,
    /// Variables that may hold more such names.
    name_variables: BTreeSet<&'a str>,
    /// All that the module binds, since any of it may be a function.
    bound: BTreeSet<&'a str>,
    assignments: Vec<Assignment<'a>>,
    /// See [`PythonModule::open`].
    open: bool,
    /// The block that the last statement was in.
    block: Option<Block<'a>>,
}

impl<'a> Findings<'a> {
    fn read(&mut self, statement: &'a Statement<'a>) {
        if self.block.is_some_and(|block| statement.indent <= block.indent) {
            self.block = None;
        }
        let is_top_level = self.block.is_none();
        let tokens = statement.tokens.strip_prefix(&["async"]).unwrap_or(&statement.tokens);
        match tokens {
            [keyword @ ("def" | "class"), name, ..] if is_top_level => {
                if *keyword == "def" {
                    self.bound.insert(name);
                }
                self.block = Some(Block { indent: statement.indent, name });
            }
            ["def" | "class", ..] => {}
            ["global", words @ ..] => self.bound.extend(words),
            ["__func_alias__", rest @ ..] => self.bound.extend(rest.iter().filter_map(|token| literal(token))),
            _ => self.read_assignment(tokens, is_top_level),
        }

        if self.block.is_some_and(|block| block.name == "__virtual__") {
            self.read_return(tokens);
        }
        if tokens.iter().any(|token| matches!(*token, "globals" | "locals" | "vars" | "setattr")) {
            let line = tokens.concat();
            self.open |= DYNAMIC.iter().any(|sign| line.contains(sign));
        }
    }

    fn read_assignment(&mut self, tokens: &'a [&'a str], is_top_level: bool) {
        let Some(equals) = tokens.iter().position(|token| *token == "=") else { return };
        let (targets, value) = tokens.split_at(equals);
        if is_top_level {
            self.bound.extend(targets);
        }
        for target in targets {
            self.assignments.push(Assignment { target, value });
        }
    }

    /// `__virtual__` returns the module's name: alone, first in a tuple, or as one side of a choice.
    fn read_return(&mut self, tokens: &[&'a str]) {
        let Some(start) = tokens.iter().position(|token| *token == "return") else { return };
        let returned = &tokens[start..];
        for window in returned.windows(3) {
            if let ["return", "(", first] = window {
                self.add_name(first);
            }
        }
        for window in returned.windows(2) {
            if let ["return" | "else" | "or" | "and", value] = window {
                self.add_name(value);
            }
        }
    }

    /// The token is a name, or a variable that holds one.
    fn add_name(&mut self, token: &'a str) {
        if let Some(name) = literal(token) {
            self.names.push(name);
        } else {
            self.name_variables.insert(token);
        }
    }

    fn module_names(&self) -> Vec<String> {
        let mut names = self.names.clone();
        for Assignment { target, value } in &self.assignments {
            if self.name_variables.contains(target) {
                names.extend(value.iter().filter_map(|token| literal(token)));
            }
        }
        let mut seen = BTreeSet::new();
        names.retain(|name| seen.insert(*name));
        names.into_iter().map(String::from).collect()
    }

    fn public_functions(&self) -> BTreeSet<String> {
        self.bound.iter().filter(|name| is_name(name) && !name.starts_with('_')).map(|name| name.to_string()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(text: &str) -> String {
        let PythonModule { names, functions, open, .. } =
            module(PythonKind::Modules, "_modules/x.py", String::new(), "x", text);
        format!("{} | {}{}", names.join(" "), Vec::from_iter(functions).join(" "), if open { " *" } else { "" })
    }

    #[test]
    fn finds_every_name_that_a_module_may_take_and_define() {
        for (text, expected) in [
            ("def a():\n    b = 1\n    def c(): pass\nclass D:\n    def e(self): pass\ndef _f(): pass", "x | a"),
            ("\u{feff}__virtualname__ = u'pkg'\r\nif True:\r\n\tdef é(a=1): pass\r\n\tb = é", "x pkg | b é"),
            ("def __virtual__():\n    return 'cmd' if which('git') else (False, 'no')", "x cmd | "),
            ("def __virtual__(): return (NAME, '')\nNAME = \"user\"", "x user | NAME"),
            ("__func_alias__ = {\n    'list_': 'list',\n}\ndef list_(): pass", "x | list list_"),
            ("'''\ndef a(): it's \\''' \n'''\n# def b():\ndef c(): pass", "x | c"),
            ("def broken(:\n    pass\ndef after(): pass", "x | after broken"),
            ("def __virtual__():\n    global late\n    globals()[n] = 1", "x | late *"),
        ] {
            assert_eq!(scanned(text), expected, "{text}");
        }
    }
}
