//! "Did you mean" for misspelt names.

/// The known name nearest to `given`, if it is near enough to be a slip.
pub fn closest<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let tolerance = (given.chars().count() / 3).clamp(1, 3);
    let near = known.into_iter().filter(|name| name.as_ref().len().abs_diff(given.len()) <= tolerance);
    near.map(|name| (strsim::osa_distance(given, name.as_ref()), name))
        .filter(|(distance, _)| (1..=tolerance).contains(distance))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}

/// `; did you mean 'x'?` to end a message with, or nothing.
pub fn hint<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> String {
    closest(given, known).map(|name| format!("; did you mean '{}'?", name.as_ref())).unwrap_or_default()
}

/// Whether one letter is wrong, missing or extra, or two have changed places.
pub fn is_one_slip(given: &str, meant: &str) -> bool {
    strsim::osa_distance(given, meant) == 1
}
