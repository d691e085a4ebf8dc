//! The arguments of a call, bound by Python's rules.

use std::sync::Arc;

use minijinja::State;

use super::{Run, Thing};
use crate::fault::{Result, fail, fault};
use crate::object::Obj;

/// A filter, test, global function or method. Its subject is the first argument.
pub type Builtin = fn(Call<'_, '_, '_>) -> Result;

pub struct Call<'a, 'template, 'env> {
    pub state: &'a mut State<'template, 'env>,
    pub positional: Vec<Obj>,
    pub keywords: Vec<(Arc<str>, Obj)>,
}

impl<'a, 'template, 'env> Call<'a, 'template, 'env> {
    pub fn new(state: &'a mut State<'template, 'env>, positional: Vec<Obj>) -> Self {
        Self { state, positional, keywords: Vec::new() }
    }

    /// `shape` has for each value its keyword, `*`, `**` or nothing.
    pub(super) fn spread(state: &'a mut State<'template, 'env>, values: Vec<Obj>, shape: &str) -> Result<Self> {
        let mut call = Self::new(state, Vec::with_capacity(values.len() + 1));
        for (value, keyword) in values.into_iter().zip(shape.split(',').chain(std::iter::repeat(""))) {
            match keyword {
                "" => call.positional.push(value),
                "*" => call.positional.extend(value.items()?),
                "**" => {
                    for (key, value) in value.map()?.pairs()? {
                        call.add(key.str()?, value)?;
                    }
                }
                name => call.add(name, value)?,
            }
        }
        Ok(call)
    }

    fn add(&mut self, keyword: &str, value: Obj) -> Result<()> {
        if self.keywords.iter().any(|(name, _)| **name == *keyword) {
            fail!("the argument '{keyword}' is given twice");
        }
        self.keywords.push((keyword.into(), value));
        Ok(())
    }

    pub fn with_subject(mut self, subject: Obj) -> Self {
        self.positional.insert(0, subject);
        self
    }

    /// A call with these arguments, after another subject.
    pub fn again(&mut self, subject: Obj) -> Call<'_, 'template, 'env> {
        let positional = [subject].into_iter().chain(self.positional.iter().cloned()).collect();
        Call { state: self.state, positional, keywords: self.keywords.clone() }
    }

    pub fn run(&self) -> Result<&Arc<Run>> {
        Run::of(self.state)
    }

    pub fn values(&self) -> impl Iterator<Item = &Obj> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }

    /// Takes out one keyword's value, which is `Omitted` if it was not given.
    pub fn keyword(&mut self, name: &str) -> Obj {
        let position = self.keywords.iter().position(|(keyword, _)| **keyword == *name);
        let Some(position) = position else { return Obj::Omitted };
        let (_, value) = self.keywords.remove(position);
        value
    }

    /// Binds these parameters, and leaves any other arguments. A name that ends in `?` is optional.
    pub fn take<const N: usize>(&mut self, names: [&str; N]) -> Result<[Obj; N]> {
        let mut bound = [const { Obj::Omitted }; N];
        let given = self.positional.len().min(N);
        for (slot, value) in bound.iter_mut().zip(self.positional.drain(..given)) {
            *slot = value;
        }

        for (slot, parameter) in bound.iter_mut().zip(names) {
            let name = parameter.trim_end_matches('?');
            let is_required = !parameter.ends_with('?');
            let by_name = self.keyword(name);
            if by_name.is_given() {
                if slot.is_given() {
                    fail!("the argument '{name}' is given twice");
                }
                *slot = by_name;
            } else if is_required && !slot.is_given() {
                fail!("the argument '{name}' is missing");
            }
        }
        Ok(bound)
    }

    /// Binds these parameters, and refuses any other arguments.
    pub fn bind<const N: usize>(&mut self, names: [&str; N]) -> Result<[Obj; N]> {
        let bound = self.take(names)?;
        if !self.positional.is_empty() {
            fail!("there are too many arguments");
        }
        self.refuse_keywords()?;
        Ok(bound)
    }

    /// The only argument.
    pub fn subject(&mut self) -> Result {
        let [value] = self.bind(["value"])?;
        Ok(value)
    }

    /// The positional arguments that are left.
    pub fn rest(&mut self) -> Result<Vec<Obj>> {
        self.refuse_keywords()?;
        Ok(std::mem::take(&mut self.positional))
    }

    pub fn refuse_keywords(&self) -> Result<()> {
        match self.keywords.first() {
            Some((name, _)) => fail!("there is no argument '{name}'"),
            None => Ok(()),
        }
    }

    pub fn invoke(self, callee: &Obj) -> Result {
        match callee {
            Obj::Thing(thing) => Thing::call(thing, self),
            other => Err(other.mismatch("a function or macro to call")),
        }
    }

    /// Runs a builtin, and puts its name before any complaint.
    pub fn apply(self, name: &str, builtin: Builtin) -> Result {
        builtin(self).map_err(|error| {
            // An error that has a place or a cause comes from template code which the builtin called.
            let is_from_template = std::error::Error::source(&error).is_some() || error.name().is_some();
            match error.detail() {
                Some(detail) if !is_from_template => fault(format_args!("{name}: {detail}")),
                _ => error,
            }
        })
    }
}
