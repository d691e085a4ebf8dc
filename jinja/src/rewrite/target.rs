//! What `set`, `for` and `with` assign to.

use super::{Code, Result, Rewriter, VARIABLE_PREFIX};

pub enum Target<'s> {
    Name(&'s str),
    /// A namespace, and its attribute.
    Attribute(&'s str, &'s str),
    Tuple(Vec<Target<'s>>),
}

impl<'s> Rewriter<'s> {
    pub(super) fn target(&mut self) -> Result<Target<'s>> {
        let first = self.single_target()?;
        if self.tokens.current() != "," {
            return Ok(first);
        }
        let mut targets = vec![first];
        while self.tokens.skip(",") && !matches!(self.tokens.current(), "" | ")" | "in" | "=") {
            targets.push(self.single_target()?);
        }
        Ok(Target::Tuple(targets))
    }

    fn single_target(&mut self) -> Result<Target<'s>> {
        if self.tokens.skip("(") {
            let target = self.nested(Self::target)?;
            self.tokens.expect(")")?;
            return Ok(target);
        }
        let name = self.assignable_name()?;
        if self.tokens.skip(".") {
            return Ok(Target::Attribute(name, self.tokens.name("a name after '.'")?));
        }
        Ok(Target::Name(name))
    }

    pub(super) fn assignable_name(&mut self) -> Result<&'s str> {
        match self.tokens.name("the name of a variable")? {
            name @ ("true" | "True" | "false" | "False" | "none" | "None") => {
                Err(self.tokens.error(format!("'{name}' cannot be the name of a variable")))
            }
            name => Ok(name),
        }
    }

    pub(super) fn assign(&mut self, target: &Target<'s>, value: Code) -> Result<String> {
        let line = value.line;
        match target {
            Target::Name(name) => self.set(&format!("{VARIABLE_PREFIX}{name}"), value),
            Target::Attribute(namespace, name) => {
                let store = self.variable(namespace).at(line).pipe("store", [Code::text(name), value]);
                self.effect(store)
            }
            Target::Tuple(targets) => self.nested(|this| {
                let parts = format!("__parts{}", this.depth);
                let mut out = this.set(&parts, value.pipe("unpack", [Code::raw(targets.len().to_string())]))?;
                for (position, target) in targets.iter().enumerate() {
                    out += &this.assign(target, Code::raw(format!("{parts}[{position}]")).at(line))?;
                }
                Ok(out)
            }),
        }
    }
}
