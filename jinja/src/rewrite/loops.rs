//! `for`, `break` and `continue`. The runtime's loop object decides each turn, as minijinja's own differs from
//! Jinja2's in filters, `else` and lists that grow.

use super::macros::MacroCode;
use super::target::Target;
use super::{Code, Result, Rewriter};

/// The variable that holds the runtime's object for one loop of the file.
fn loop_object(number: usize, line: usize) -> Code {
    Code::raw(format!("__loop{number}")).at(line)
}

impl<'s> Rewriter<'s> {
    pub(super) fn for_loop(&mut self) -> Result<String> {
        self.loops_made += 1;
        let number = self.loops_made;
        let line = self.tokens.line();
        let object = || loop_object(number, line);
        let target = self.target()?;
        self.tokens.expect("in")?;
        let items = self.tuple(Self::alternatives)?;
        let mut out = self.set(&object().to_string(), items.pipe("loop_over", []))?;
        if self.tokens.skip("if") {
            let definition = self.loop_filter(&target)?;
            let attachment = self.effect(object().pipe("loop_filter", [Code::raw("__macro")]))?;
            out += &Self::own_scope(&(definition + &attachment));
        }
        if !self.tokens.skip("recursive") {
            return Ok(out + &self.turns(number, line, &target)?);
        }

        // The turns of a recursive loop are a macro, which `loop(..)` calls with another loop object.
        let definition = self.define_macro(|this| {
            Ok(MacroCode { parameters: object().to_string(), body: this.turns(number, line, &target)? })
        })?;
        let call = self.print(object().pipe("loop_recurse", [Code::raw("__macro")]))?;
        Ok(out + &Self::own_scope(&(definition + &call)))
    }

    /// A macro that prints something for the items to keep.
    fn loop_filter(&mut self, target: &Target<'s>) -> Result<String> {
        self.define_macro(|this| {
            let assignment = this.assign(target, this.raw("__item"))?;
            let test = this.expression()?.pipe("truth", []);
            let body = format!("{assignment}{{% if {} %}}y{{% endif %}}", this.finish(test)?);
            Ok(MacroCode { parameters: "__item".into(), body })
        })
    }

    /// An endless loop of minijinja's, which the loop object ends, and then any `else`.
    fn turns(&mut self, number: usize, line: usize, target: &Target<'s>) -> Result<String> {
        let object = || loop_object(number, line);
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

    /// Parses a body from which no `break` can reach the loop around it.
    pub(super) fn outside_loop<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.open_loop.take();
        let parsed = parse(self);
        self.open_loop = outer;
        parsed
    }
}
