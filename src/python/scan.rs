//! Reads from a Python file's text what it may define, with no Python.
//!
//! A name too many only costs a start of the interpreter, which then says that it is not there. A name too few would
//! let a built-in function run in place of the site's, so every doubt counts as a name.

use std::collections::BTreeSet;

use brine_wire::{PythonKind, PythonModule};

/// With these a module can define functions whose names are not in its text.
const DYNAMIC: [&str; 5] = ["globals()", "locals()[", "vars()", "setattr(sys.modules", "setattr(_"];

pub fn module(kind: PythonKind, path: &str, stem: &str, text: &str) -> PythonModule {
    let statements = statements(text.trim_start_matches('\u{feff}'));
    let (mut names, mut functions) = (vec![stem.to_string()], BTreeSet::new());
    let mut named_by = BTreeSet::from(["__virtualname__", "__virtual_aliases__"]);
    let mut assignments = Vec::new();
    let mut open = path.ends_with("/__init__.py");
    // The indent and the name of the function or class that the statement is in.
    let mut block: Option<(usize, &str)> = None;
    for (indent, tokens) in &statements {
        block = block.filter(|(outer, _)| indent > outer);
        let is_own = block.is_none();
        let tokens = tokens.strip_prefix(&["async"]).unwrap_or(tokens);
        if let (true, [keyword @ ("def" | "class"), name, ..]) = (is_own, tokens) {
            functions.extend(Some(*name).filter(|_| *keyword == "def"));
            block = Some((*indent, name));
        }
        let assigned = tokens.iter().position(|token| *token == "=").map(|at| tokens.split_at(at));
        match (tokens, assigned) {
            (["global", words @ ..], _) => functions.extend(words),
            (["__func_alias__", rest @ ..], _) => functions.extend(rest.iter().filter_map(|token| literal(token))),
            (["def" | "class", ..], _) => {}
            (_, Some((targets, value))) => {
                functions.extend(targets.iter().filter(|_| is_own));
                assignments.extend(targets.iter().map(|target| (*target, value)));
            }
            _ => {}
        }
        if block.is_some_and(|(_, name)| name == "__virtual__") {
            let returned = tokens.iter().position(|token| *token == "return").map(|at| &tokens[at..]);
            for pair in returned.unwrap_or_default().windows(3).filter(|it| it[0] == "return" && it[1] == "(") {
                note(pair[2], &mut names, &mut named_by);
            }
            for pair in
                returned.unwrap_or_default().windows(2).filter(|it| ["return", "else", "or", "and"].contains(&it[0]))
            {
                note(pair[1], &mut names, &mut named_by);
            }
        }
        open |= DYNAMIC.iter().any(|sign| tokens.concat().contains(sign));
    }
    for (_, value) in assignments.iter().filter(|(target, _)| named_by.contains(target)) {
        names.extend(value.iter().filter_map(|token| literal(token)).map(String::from));
    }
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.clone()));
    let functions = functions.into_iter().filter(|name| is_name(name) && !name.starts_with('_')).map(String::from);
    PythonModule { kind, path: path.into(), names, functions: functions.collect(), open }
}

/// What `__virtual__` may return: a name, or a variable that holds one.
fn note<'a>(token: &'a str, names: &mut Vec<String>, variables: &mut BTreeSet<&'a str>) {
    match literal(token) {
        Some(name) => names.push(name.into()),
        None => drop(variables.insert(token)),
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_word)
}

/// The name in a string literal.
fn literal(token: &str) -> Option<&str> {
    Some(token.trim_matches(['"', '\''])).filter(|inner| inner.len() < token.len() && is_name(inner))
}

/// Each logical line, as its indent and its words, strings and signs.
fn statements(text: &str) -> Vec<(usize, Vec<&str>)> {
    let (mut all, mut rest, mut depth) = (Vec::<(usize, Vec<&str>)>::new(), text, 0usize);
    let mut indent = Some(0);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest, first),
            '\\' => rest.find('\n').map_or(rest.len(), |end| end + 1),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        match first {
            '\n' if depth == 0 => indent = Some(0),
            '#' | '\\' => {}
            _ if first.is_whitespace() => indent = indent.map(|indent| indent + 1),
            // A prefix belongs to its string.
            _ if ["u", "r", "f"].contains(&token) && rest.starts_with(['"', '\'']) => {}
            _ => {
                // A bracket left open is a syntax error, which must not hide the functions after it.
                if token == "def" && depth > 0 {
                    (depth, indent) = (0, Some(0));
                }
                depth = (depth + usize::from("([{".contains(first))).saturating_sub(usize::from(")]}".contains(first)));
                all.extend(indent.take().map(|indent| (indent, Vec::new())));
                all.last_mut().into_iter().for_each(|(_, tokens)| tokens.push(token));
            }
        }
    }
    all
}

/// One that is never closed counts as its first quote alone.
fn string_length(text: &str, quote: char) -> usize {
    let triple = String::from(quote).repeat(3);
    let end = if text.starts_with(&triple) { &triple } else { &triple[..1] };
    let mut characters = text.char_indices().skip(end.len());
    while let Some((at, c)) = characters.next() {
        match c {
            '\\' => drop(characters.nth(usize::from(text[at..].starts_with("\\\r\n")))),
            '\n' if end.len() == 1 => break,
            _ if text[at..].starts_with(end) => return at + end.len(),
            _ => {}
        }
    }
    1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(text: &str) -> String {
        let PythonModule { names, functions, open, .. } = module(PythonKind::Modules, "_modules/x.py", "x", text);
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
