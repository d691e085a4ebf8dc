//! Tells a failed render in terms of the user's own files.

use std::error::Error;
use std::sync::Arc;

use minijinja::ErrorKind;

use crate::fault::Fault;
use crate::units::{Unit, Units};

const SHOWN_PLACES: usize = 8;
const SHOWN_CHARACTERS: usize = 200;

/// A syntax error in the file that has this id.
#[derive(Debug, thiserror::Error)]
#[error("syntax error")]
pub struct Broken(pub Arc<str>);

struct Place {
    unit: Arc<Unit>,
    line: usize,
    /// The problem at the innermost place, and "imported" or the like at the others.
    what: String,
}

impl Place {
    fn source_line(&self) -> Option<&str> {
        self.unit.text.lines().nth(self.line.saturating_sub(1))
    }
}

/// The problem with its file and line, and then the places that led there, from the innermost outwards.
pub fn describe(fault: &Fault, top_level: &str, units: &Units) -> String {
    let chain: Vec<_> = std::iter::successors(Some(fault as &(dyn Error + 'static)), |&error| error.source()).collect();
    let mut places: Vec<_> = chain.iter().rev().filter_map(|error| place(*error, units)).collect();
    let innermost = chain.last().and_then(|error| error.downcast_ref::<Fault>()).map(problem);
    let Some(first) = places.first_mut() else { return format!("{top_level}: {}", innermost.unwrap_or_default()) };
    if let Some(problem) = innermost {
        first.what = problem;
    }
    if first.unit.options.holds_secrets {
        first.what = without_written_words(first);
    }

    let mut text = format!("{}:{}: {}{}", first.unit.name, first.line, first.what, excerpt(first));
    places.dedup_by(|a, b| a.line == b.line && a.what == b.what && a.unit.id == b.unit.id);
    for place in places.iter().skip(1).take(SHOWN_PLACES) {
        text += &format!("\n  {} at {}:{}", place.what, place.unit.name, place.line);
    }
    if places.len() > SHOWN_PLACES + 1 {
        text += &format!("\n  and {} more, from {top_level}", places.len() - SHOWN_PLACES - 1);
    }
    text
}

fn place(error: &(dyn Error + 'static), units: &Units) -> Option<Place> {
    if let Some(Broken(id)) = error.downcast_ref() {
        let unit = units.get(id)?;
        let error = unit.program.as_ref().err()?;
        return Some(Place { line: error.line, what: error.problem.clone(), unit });
    }
    let fault = error.downcast_ref::<Fault>()?;
    let unit = units.get(fault.name()?)?;
    let line = unit.program.as_ref().ok()?.line_at(fault.range()?.start);
    Some(Place { unit, line, what: problem(fault) })
}

fn problem(fault: &Fault) -> String {
    match (fault.kind(), fault.detail()) {
        (ErrorKind::EvalBlock, _) => "super() called".into(),
        (_, Some("recursion limit exceeded")) => {
            "macros, imports or includes nest too deeply; does one of them use itself without end?".into()
        }
        (_, Some(detail)) if detail.starts_with("cycle in template inheritance") => "a template extends itself".into(),
        (_, Some(detail)) => detail.into(),
        (kind, None) => kind.to_string(),
    }
}

/// A password with `{{` or `{%` in it is read as code, and the problem would then quote its pieces as names.
/// People put a space after those signs, so a line with none there has its words left out.
fn without_written_words(place: &Place) -> String {
    let text = &place.unit.text;
    let line = place.source_line().unwrap_or_default();
    let is_syntax_error = place.unit.program.is_err();
    // A tag that a password opens runs on through the lines below it.
    let suspect = if is_syntax_error { text } else { line };
    let openers = suspect.match_indices("{{").chain(suspect.match_indices("{%"));
    let mut insides = openers.map(|(offset, opener)| suspect[offset + opener.len()..].trim_start_matches(['-', '+']));
    if insides.all(|inside| inside.starts_with(char::is_whitespace)) {
        return place.what.clone();
    }
    let problem = if is_syntax_error { "this is no valid Jinja" } else { "this expression failed" };
    format!(
        "{problem}, and is not shown as it may be a secret. \
         Put a value that holds {{{{ or {{% within {{% raw %}}, or add a space after those signs to see the cause"
    )
}

fn excerpt(place: &Place) -> String {
    if place.unit.options.holds_secrets {
        return String::new();
    }
    let Some(line) = place.source_line() else { return String::new() };
    let shown: String = line.trim().chars().take(SHOWN_CHARACTERS).collect();
    format!("\n  {} | {shown}", place.line)
}
