//! Finds text in a file, whatever white space either has.

use std::collections::HashMap;

pub struct WordIndex<'a> {
    text: &'a str,
    /// Where each line starts, by its text without white space.
    starts: HashMap<String, Vec<usize>>,
    /// The length of the longest key of `starts`.
    longest: usize,
}

impl<'a> WordIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = HashMap::<String, Vec<usize>>::new();
        let mut offset = 0;
        for line in text.split('\n') {
            starts.entry(line.split_whitespace().collect()).or_default().push(offset);
            offset += line.len() + 1;
        }
        Self { text, longest: starts.keys().map(String::len).max().unwrap_or(0), starts }
    }

    /// Whether some whole lines are the words of `wanted`.
    pub fn has(&self, wanted: &str) -> bool {
        let words: Vec<_> = crate::text::split_lines(wanted).into_iter().flat_map(str::split_whitespace).collect();
        if words.is_empty() {
            return self.starts.contains_key("");
        }

        // The file's first line of them may end after any word.
        let mut first_line = String::new();
        for word in &words {
            first_line.push_str(word);
            if first_line.len() > self.longest {
                break;
            }
            let starts = self.starts.get(&first_line).map(Vec::as_slice).unwrap_or_default();
            if starts.iter().any(|start| starts_with_words(&self.text[*start..], &words)) {
                return true;
            }
        }
        false
    }
}

/// Whether `text` starts with these words, and the line of the last one holds nothing more.
fn starts_with_words(text: &str, words: &[&str]) -> bool {
    let mut rest = text;
    for word in words {
        let Some(after) = rest.trim_start().strip_prefix(word) else { return false };
        rest = after;
    }
    rest.lines().next().is_none_or(|line| line.trim().is_empty())
}
