//! The results of a dry run as a reviewer sees them.

use brine_data::{Dict, Value};
use brine_wire::{MASK, NEW_FILES};

use super::forecast::{has_effect, has_failed, is_state_step};

/// These states report the hashes of a file, from which a short secret could be guessed.
const WITH_HASHES: [&str; 2] = ["_|-decode", "_|-cached"];

/// Only the states that would act, fail or warn, with the contents of new files and without times.
pub fn for_reviewer(results: &Value) -> Value {
    let Some(states) = results.as_dict().filter(|states| states.values().all(is_result)) else {
        return results.clone();
    };
    let is_worth_showing =
        |result: &Value| has_effect(result) || has_failed(result) || result.get("warnings").is_some();
    let shown = states.iter().filter(|(_, result)| is_worth_showing(result));
    shown
        .filter_map(|(tag, result)| Some((tag, one_state(&tag.to_string(), result.as_dict()?.clone()))))
        .collect::<Dict>()
        .into()
}

/// Leaves the results as any dry run gives them.
pub fn drop_new_files(results: &mut Value) {
    let states = results.as_dict_mut().into_iter().flat_map(|states| states.values_mut());
    for result in states.filter_map(Value::as_dict_mut) {
        result.remove(NEW_FILES);
    }
}

fn is_result(value: &Value) -> bool {
    value.get("__run_num__").is_some()
}

fn one_state(tag: &str, mut result: Dict) -> Dict {
    result.remove("start_time");
    result.remove("duration");
    // A template's error quotes its line, and the state may hide its file.
    if let Some(Value::Str(comment)) = result.get_mut("comment") {
        let is_quotation =
            |line: &&str| line.trim_start().split_once(" | ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        *comment = comment.split_inclusive('\n').filter(|line| !is_quotation(line)).collect();
    }
    let new_files = result.remove(NEW_FILES);
    let Some(changes) = result.get_mut("changes").and_then(Value::as_dict_mut) else { return result };

    if tag.starts_with("file_|-") && WITH_HASHES.iter().any(|ending| tag.ends_with(ending)) {
        changes.values_mut().for_each(|hash| *hash = MASK.into());
    }
    if let Some(hosts) = changes.get_mut("ret").and_then(Value::as_dict_mut).filter(|_| is_state_step(tag)) {
        hosts.values_mut().for_each(|results| *results = for_reviewer(results));
    }
    for (path, diff) in new_files.iter().filter_map(Value::as_dict).flatten() {
        // A folder lists the changes of each file under its path.
        match changes.get_mut(path).and_then(Value::as_dict_mut) {
            Some(of_file) => of_file.insert("diff", diff),
            None => changes.insert("diff", diff),
        };
    }
    result
}
