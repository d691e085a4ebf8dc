//! Where removed rules go back into a chain that may have changed since.

/// `before` is the chain as it was, each rule with whether it was then removed. For each of those that `now` lacks,
/// gives its index in `before` and the index in `now` in front of which it belongs, in the order of the new chain.
///
/// A rule goes behind the nearest one that stood before it and is still there. With none, it goes in front of the
/// first that is still there, or else to the top.
pub fn places(before: &[(&str, bool)], now: &[&str]) -> Vec<(usize, usize)> {
    let mut is_taken = vec![false; now.len()];
    let mut found = vec![None; before.len()];
    // The rules that stayed are matched first, so that a twin of a removed rule is not mistaken for it.
    for of_removed in [false, true] {
        let mut start = 0;
        for (index, (rule, _)) in before.iter().enumerate().filter(|(_, (_, is_removed))| *is_removed == of_removed) {
            found[index] = (start..now.len()).chain(0..start).find(|at| !is_taken[*at] && now[*at] == *rule);
            if let Some(at) = found[index] {
                is_taken[at] = true;
                start = at + 1;
            }
        }
    }

    let mut place = found.iter().flatten().next().copied().unwrap_or(0);
    let mut places = Vec::new();
    for (index, (_, is_removed)) in before.iter().enumerate() {
        match found[index] {
            Some(at) => place = place.max(at + 1),
            None if *is_removed => places.push((index, place)),
            None => {}
        }
    }
    places
}

#[cfg(test)]
mod tests {
    /// Each letter is a rule, and a capital one was removed.
    fn restored(before: &str, now: &str) -> String {
        let lower = before.to_lowercase();
        let rules: Vec<_> = before.char_indices().map(|(at, c)| (&lower[at..=at], c.is_uppercase())).collect();
        let mut chain: Vec<_> = (0..now.len()).map(|at| &now[at..=at]).collect();
        for (count, (index, place)) in super::places(&rules, &chain).into_iter().enumerate() {
            chain.insert(place + count, rules[index].0);
        }
        chain.concat()
    }

    #[test]
    fn rules_return_to_their_neighbours_once() {
        for (before, now, wanted) in [
            ("aBc", "xacy", "xabcy"),
            ("Abc", "xbc", "xabc"),
            ("ABC", "x", "abcx"),
            ("ABC", "b", "abc"),
            ("abCd", "ad", "acd"),
            ("Aba", "ba", "aba"),
            ("AbA", "b", "aba"),
        ] {
            assert_eq!(restored(before, now), wanted);
            assert_eq!(restored(before, wanted), wanted);
        }
    }
}
