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
    let (break_words, at_hyphens) = (break_words.or(true).truth()?, at_hyphens.or(true).truth()?);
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
        let (mut pieces, mut lines) = (self.pieces(&chars), Vec::new());
        while !pieces.is_empty() {
            pieces.pop_front_if(|piece| is_blank(piece) && !lines.is_empty());
            let mut line = self.fill(&mut pieces);
            line.pop_if(|piece| is_blank(piece));
            lines.extend((!line.is_empty()).then(|| line.into_iter().flatten().collect::<String>()));
        }
        if lines.is_empty() { vec![String::new()] } else { lines }
    }

    fn fill<'a>(&self, pieces: &mut VecDeque<&'a [char]>) -> Vec<&'a [char]> {
        let (mut line, mut room) = (Vec::new(), self.width);
        while let Some(piece) = pieces.pop_front_if(|piece| piece.len() <= room) {
            room -= piece.len();
            line.push(piece);
        }
        match pieces.front_mut().filter(|piece| piece.len() > self.width) {
            Some(long) if self.break_words => {
                let hyphen = long.iter().take(room).rposition(|c| *c == '-' && self.at_hyphens);
                let cut = hyphen.filter(|at| long.iter().take(*at).any(|c| *c != '-')).map_or(room, |at| at + 1);
                let head;
                (head, *long) = long.split_at(cut);
                line.push(head);
            }
            Some(_) if line.is_empty() => line.extend(pieces.pop_front()),
            _ => {}
        }
        line
    }

    /// Runs of blanks, and words or the parts of them between which a line may end.
    fn pieces<'a>(&self, chars: &'a [char]) -> VecDeque<&'a [char]> {
        let mut pieces = VecDeque::new();
        for mut word in chars.chunk_by(|a, b| is_blank(&[*a]) == is_blank(&[*b])) {
            let whole = word;
            for at in (1..whole.len()).filter(|at| self.at_hyphens && may_break(whole.split_at(*at))) {
                let head;
                (head, word) = word.split_at(at + word.len() - whole.len());
                pieces.push_back(head);
            }
            pieces.push_back(word);
        }
        pieces
    }
}

/// After the hyphen of a compound word, and on both sides of a dash between words.
fn may_break((before, after): (&[char], &[char])) -> bool {
    let letter = |c: &char| is_word(*c) && !c.is_numeric();
    let ends_word = |c: &char| is_word(*c) || "!\"'&.,?".contains(*c);
    let is_dash = |rest: &mut dyn Iterator<Item = &char>, far_side: &dyn Fn(&char) -> bool| {
        rest.enumerate().find(|(_, c)| **c != '-').is_some_and(|(hyphens, c)| hyphens > 1 && far_side(c))
    };
    let compound = (matches!(before, [.., a, b, '-'] if letter(a) && letter(b))
        || matches!(before, [.., a, '-', b, '-'] if letter(a) && letter(b)))
        && (matches!(after, [a, b, ..] if letter(a) && letter(b))
            || matches!(after, [a, '-', b, ..] if letter(a) && letter(b)));
    compound
        || (before.last().is_some_and(ends_word) && is_dash(&mut after.iter(), &|c| is_word(*c)))
        || (after.first().is_some_and(|c| is_word(*c)) && is_dash(&mut before.iter().rev(), &ends_word))
}
