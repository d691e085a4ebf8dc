//! Tells a command that asks whether Salt is installed from one that uses `salt-call`.
//!
//! The first kind must not find brine's, or a state that installs Salt would be skipped as done.

use brine_data::Value;

use crate::salt_call::PROGRAM;

/// The words that make the next one a name to look for. The flags are those of `command`, `type` and `which`.
const LOOKUPS: [&str; 9] = ["which", "type", "hash", "whereis", "-a", "-v", "-V", "-p", "-P"];

/// For a command whose status is its answer, as that of an `unless` is.
pub fn is_question(line: &Value) -> bool {
    is_named_in(line) && !mentions(line).contains(&Mention::Use)
}

/// For any other command, such as `which salt-call || sh bootstrap-salt.sh`. It then goes the way it would under salt-ssh.
pub fn branches_on_it(line: &Value) -> bool {
    let branches = line.to_string().contains("||") || words(line).iter().any(|word| word == "if");
    branches && mentions(line).contains(&Mention::Question)
}

pub fn is_named_in(line: &Value) -> bool {
    words(line).iter().any(|word| word == PROGRAM)
}

#[derive(PartialEq, Eq)]
enum Mention {
    Question,
    Use,
}

fn mentions(line: &Value) -> Vec<Mention> {
    let padded = [vec![String::new()], words(line), vec![String::new()]].concat();
    let kind = |near: &[String]| {
        let before = near[0].rsplit('/').next().unwrap_or_default();
        if LOOKUPS.contains(&before) || near[2] == "--version" { Mention::Question } else { Mention::Use }
    };
    padded.windows(3).filter(|near| near[1] == PROGRAM).map(kind).collect()
}

/// Without `--local`, which may stand anywhere and says nothing.
fn words(line: &Value) -> Vec<String> {
    let text = Vec::from_iter(line.as_items().iter().map(Value::to_string)).join(" ");
    let parts = text.split(|c: char| c.is_whitespace() || "\"'`()<>;&|=".contains(c));
    parts.filter(|word| !word.is_empty() && *word != "--local").map(String::from).collect()
}
