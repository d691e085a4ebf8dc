//! `for`, `break` and `continue`. The runtime's loop object decides each turn, as minijinja's own differs from
//! Jinja2's in filters, `else` and lists that grow.

use super::target::Target;
use super::{Code, Result, Rewriter};

impl<'s> Rewriter<'s> {
    pub(super) fn for_loop(&mut self) -> Result<String> {
        self.loops_made += 1;
        let (number, line) = (self.loops_made, self.tokens.line());
        let object = || Code::raw(format!("__loop{number}")).at(line);
        let target = self.target()?;
        self.tokens.expect("in")?;
        let items = self.tuple(Self::alternatives)?;
        let mut out = self.set(&object().to_string(), items.pipe("loop_over", []))?;
        if self.tokens.skip("if") {
            let keep =
                self.loop_filter(&target)? + &self.effect(object().pipe("loop_filter", [Code::raw("__macro")]))?;
            out += &Self::own_scope(&keep);
        }
        if !self.tokens.skip("recursive") {
            return Ok(out + &self.turns(number, line, &target)?);
        }
        let turns = |this: &mut Self| Ok((object().to_string(), this.turns(number, line, &target)?));
        let recursion =
            self.define_macro(turns)? + &self.print(object().pipe("loop_recurse", [Code::raw("__macro")]))?;
        Ok(out + &Self::own_scope(&recursion))
    }

    /// A macro that prints something for the items to keep.
    fn loop_filter(&mut self, target: &Target<'s>) -> Result<String> {
        self.define_macro(|this| {
            let assignment = this.assign(target, this.raw("__item"))?;
            let test = this.expression()?.pipe("truth", []);
            Ok(("__item".into(), format!("{assignment}{{% if {} %}}y{{% endif %}}", this.finish(test)?)))
        })
    }

    fn turns(&mut self, number: usize, line: usize, target: &Target<'s>) -> Result<String> {
        let object = || Code::raw(format!("__loop{number}")).at(line);
        let mut out = format!("{{% for __ in {} %}}", object().pipe("endless", []));
        out += &format!("{{% if not {} %}}{{% break %}}{{% endif %}}", object().pipe("loop_advance", []));
        out += &self.assign(target, object().pipe("loop_item", []))?;
        out += &self.assign(&Target::Name("loop"), object())?;
        let outer = self.open_loop.replace(number);
        let (body, end) = self.open_body("for", &["else", "endfor"])?;
        self.open_loop = outer;
        out += &(body + "{% endfor %}");
        if end == "endfor" {
            self.tokens.expect_end()?;
            return Ok(out);
        }
        let otherwise = Self::own_scope(&self.closed_body("else", "endfor")?) + &self.follow_jump();
        Ok(format!("{out}{{% if {} %}}{otherwise}{{% endif %}}", object().pipe("loop_was_empty", [])))
    }

    /// Notes the jump in the loop object, and leaves the innermost scope.
    pub(super) fn jump(&mut self, tag: &str) -> Result<String> {
        let number = self.open_loop.ok_or_else(|| self.tokens.error(format!("'{tag}' is outside any loop")))?;
        let note = self.raw(format!("__loop{number}")).pipe("loop_jump", [Code::raw((tag == "break").to_string())]);
        Ok(self.effect(note)? + "{% continue %}")
    }

    /// A loop of one turn, since minijinja cannot jump out of a `with`.
    pub(super) fn own_scope(body: &str) -> String {
        format!("{{% for __ in [0] %}}{body}{{% endfor %}}")
    }

    /// Carries a jump on from the scope that has just ended.
    pub(super) fn follow_jump(&self) -> String {
        let check = |number| format!("{{% if __loop{number}|loop_is_jumping %}}{{% continue %}}{{% endif %}}");
        self.open_loop.map(check).unwrap_or_default()
    }

    pub(super) fn outside_loop<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.open_loop.take();
        let parsed = parse(self);
        self.open_loop = outer;
        parsed
    }
}
