//! `wordwrap`, which breaks lines where Python's `textwrap` does.

use std::collections::VecDeque;

use crate::fault::{Result, fail};
use crate::python::Table;
use crate::python::strings::{is_word, join, split_lines};
use crate::runtime::Call;

pub const FILTERS: Table = &[("wordwrap", word_wrap)];

struct Wrapper {
    width: usize,
    break_words: bool,
    at_hyphens: bool,
}

fn word_wrap(mut call: Call<'_, '_, '_>) -> Result {
    let [text, width, break_words, separator, at_hyphens] =
        call.bind(["s", "width?", "break_long_words?", "wrapstring?", "break_on_hyphens?"])?;
    let break_words = break_words.or(true).truth()?;
    let at_hyphens = at_hyphens.or(true).truth()?;
    let wrapper = Wrapper { width: width.or(79).size()?, break_words, at_hyphens };
    if wrapper.width == 0 {
        fail!("the width must be above 0");
    }
    let lines: Vec<_> = split_lines(text.str()?, false).into_iter().flat_map(|line| wrapper.wrap(line)).collect();
    join(separator.optional_str()?.unwrap_or(call.run()?.newline()), &lines)
}

fn is_blank(piece: &[char]) -> bool {
    piece.iter().all(|c| matches!(c, ' ' | '\t'))
}

impl Wrapper {
    /// At least one line.
    fn wrap(&self, paragraph: &str) -> Vec<String> {
        let chars: Vec<_> = paragraph.chars().collect();
        let mut pieces = self.pieces(&chars);
        let mut lines = Vec::new();
        while !pieces.is_empty() {
            pieces.pop_front_if(|piece| is_blank(piece) && !lines.is_empty());
            let mut line = self.fill(&mut pieces);
            line.pop_if(|piece| is_blank(piece));
            if !line.is_empty() {
                lines.push(line.into_iter().flatten().collect::<String>());
            }
        }
        if lines.is_empty() { vec![String::new()] } else { lines }
    }

    /// Takes the pieces of one line.
    fn fill<'a>(&self, pieces: &mut VecDeque<&'a [char]>) -> Vec<&'a [char]> {
        let mut line = Vec::new();
        let mut room = self.width;
        while let Some(piece) = pieces.pop_front_if(|piece| piece.len() <= room) {
            room -= piece.len();
            line.push(piece);
        }
        match pieces.front_mut().filter(|piece| piece.len() > self.width) {
            Some(long) if self.break_words => {
                let (head, tail) = long.split_at(self.cut_position(long, room));
                line.push(head);
                *long = tail;
            }
            Some(_) if line.is_empty() => line.extend(pieces.pop_front()),
            _ => {}
        }
        line
    }

    /// Where a word that is longer than a line is cut: after its last hyphen that fits, or else at the line's end.
    fn cut_position(&self, word: &[char], room: usize) -> usize {
        if self.at_hyphens
            && let Some(hyphen) = word.iter().take(room).rposition(|c| *c == '-')
            && word[..hyphen].iter().any(|c| *c != '-')
        {
            return hyphen + 1;
        }
        room
    }

    /// Runs of blanks, and words or the parts of them between which a line may end.
    fn pieces<'a>(&self, chars: &'a [char]) -> VecDeque<&'a [char]> {
        let mut pieces = VecDeque::new();
        for word in chars.chunk_by(|a, b| is_blank(&[*a]) == is_blank(&[*b])) {
            let mut start = 0;
            for end in 1..word.len() {
                if self.at_hyphens && may_break(&word[..end], &word[end..]) {
                    pieces.push_back(&word[start..end]);
                    start = end;
                }
            }
            pieces.push_back(&word[start..]);
        }
        pieces
    }
}

/// After the hyphen of a compound word, and on both sides of a dash between words.
fn may_break(before: &[char], after: &[char]) -> bool {
    let dash_follows = || before.last().is_some_and(|c| ends_word(*c)) && is_dash(after.iter(), is_word);
    let dash_precedes = || after.first().is_some_and(|c| is_word(*c)) && is_dash(before.iter().rev(), ends_word);
    is_within_compound(before, after) || dash_follows() || dash_precedes()
}

/// A hyphen has two letters on each side, which another hyphen may part.
fn is_within_compound(before: &[char], after: &[char]) -> bool {
    let letters = |a: &char, b: &char| [a, b].iter().all(|c| is_word(**c) && !c.is_numeric());
    let ends_well = matches!(before, [.., a, b, '-'] | [.., a, '-', b, '-'] if letters(a, b));
    let starts_well = matches!(after, [a, b, ..] | [a, '-', b, ..] if letters(a, b));
    ends_well && starts_well
}

fn ends_word(c: char) -> bool {
    is_word(c) || "!\"'&.,?".contains(c)
}

/// Whether these start with two or more hyphens, and then a character that passes the test.
fn is_dash<'a>(chars: impl Iterator<Item = &'a char>, is_far_side: fn(char) -> bool) -> bool {
    chars.enumerate().find(|(_, c)| **c != '-').is_some_and(|(hyphens, c)| hyphens > 1 && is_far_side(*c))
}
