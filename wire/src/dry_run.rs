//! The guard that keeps a dry run which was asked for from being a real one.
//!
//! Each function takes `knows`, which says whether the callee has a use for an argument of some name.

use brine_data::{Value, suggest};

use crate::{Args, CallError, Result, typed_word};

/// What other tools, and people, call a dry run; in lower case and with nothing between the words.
const WORDS: [&str; 17] = [
    "test",
    "testing",
    "testmode",
    "testonly",
    "testrun",
    "dry",
    "drymode",
    "dryrun",
    "check",
    "checkmode",
    "checkonly",
    "mock",
    "noop",
    "pretend",
    "preview",
    "simulate",
    "whatif",
];

/// Whether a keyword or a flag of this name may be meant to ask for a dry run.
pub fn is_word_for_it(name: &str) -> bool {
    is_exact_word(name) || suggest::closest(&letters(name), ["test", "dryrun", "check"]).is_some()
}

fn is_exact_word(name: &str) -> bool {
    WORDS.contains(&letters(name).as_str())
}

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// For every call and every state: `test` must have a value, and must not be on where nothing would heed it.
pub fn refuse_unheeded_test(args: &Args, knows: &dyn Fn(&str) -> bool) -> Result<()> {
    let Some(test) = args.keywords.get("test") else { return Ok(()) };
    if is_blank(test) {
        return Err(CallError::bad_argument("the argument 'test' is empty; give test=True or test=False"));
    }
    if test.is_truthy() && !knows("test") {
        return Err(CallError::bad_argument(
            "it takes no 'test' and would act for real, so nothing was done; \
             for a dry run, apply a state with test=True on the command line",
        ));
    }
    Ok(())
}

/// For what an operator types: also refuses what only looks like `test=True`, which would be passed over.
pub fn refuse_lookalikes(args: &Args, knows: &dyn Fn(&str) -> bool) -> Result<()> {
    for (key, value) in &args.keywords {
        let key = key.to_string();
        let may_ask = if is_exact_word(&key) {
            may_be_yes(value)
        } else {
            // A name that is only near such a word counts only with a value that fits.
            is_word_for_it(&key) && (is_yes(value) || is_blank(value))
        };
        if key == "mock" && is_blank(value) {
            return Err(CallError::bad_argument("the argument 'mock' is empty; give mock=True or mock=False"));
        }
        if key != "test" && may_ask && !knows(&key) {
            return Err(CallError::bad_argument(format_args!(
                "there is no argument '{key}'; did you mean 'test'? A dry run is test=True, and nothing was done"
            )));
        }
    }

    let mut words = args.positional.iter().filter_map(Value::as_str);
    if let Some(word) = words.find(|word| is_request(word)) {
        return Err(CallError::bad_argument(format_args!("'{word}' asks for no dry run; write test=True")));
    }
    refuse_unheeded_test(args, knows)
}

/// Whether one word of a command line is `test=True`, or a slip for it such as `test:True` or `dryrun==yes`.
pub fn is_request(word: &str) -> bool {
    if word.contains(char::is_whitespace) || word.contains('/') || word.starts_with('-') {
        return false;
    }
    match (word.split_once('='), word.split_once(':')) {
        (Some((name, "")), _) => is_exact_word(name),
        (Some((name, value)), _) => is_word_for_it(name) && is_yes(&typed_word(value.trim_start_matches('='))),
        // Keys, targets and images are written with a colon too, as in `test:1`.
        (None, Some((name, value))) => is_exact_word(name) && value.eq_ignore_ascii_case("true"),
        (None, None) => false,
    }
}

/// Anything as short as `True` that is no clear no, such as `Ture`.
fn may_be_yes(value: &Value) -> bool {
    let word = value.to_string().to_lowercase();
    let is_no = matches!(word.as_str(), "false" | "no" | "n" | "off" | "0" | "none");
    !is_no && word.chars().count() <= "true,".len() && !word.contains('/')
}

fn is_yes(value: &Value) -> bool {
    matches!(value.to_string().to_lowercase().as_str(), "true" | "yes" | "y" | "on" | "1")
}

/// What an unset variable leaves, in a shell or in a template.
fn is_blank(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.trim().is_empty()) || (value.is_container() && !value.is_truthy())
}
