//! Command lines, split as Python's `shlex.split` does.

/// Words as a shell reads them, where a `#` starts no comment.
pub fn split(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    // `shell_words` knows comments, so each `#` hides behind a character that no argument can hold.
    const HASH: char = '\0';
    let words = shell_words::split(&line.replace('#', &HASH.to_string()))?;
    Ok(words.into_iter().map(|word| word.replace(HASH, "#")).collect())
}
