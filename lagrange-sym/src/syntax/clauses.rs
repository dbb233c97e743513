//! The statements that have clauses, such as `along` and `when`.

use super::ast::{Comparison, Expr, Item, Kind};
use super::parser::Parser;
use super::statement::unread;
use super::token::{Bracket, Tok};
use crate::Result;
use crate::builtin::Reduction;
use crate::source::refuse;

impl Parser<'_> {
    pub fn friction(&mut self) -> Result<Item> {
        let label = self.has_label().then(|| self.label()).transpose()?;
        self.eat(Tok::Sign(':'));
        if self.ahead(1).tok == Tok::Compare(Comparison::Equal) {
            refuse!(
                self.ahead(1).span,
                "a friction's name ends with `:`, as in `friction grip: mu*lambda1 along dot(x)`"
            );
        }
        self.ending = Some("along");
        let bound = self.expression()?;
        if !self.eat_word("along") {
            return self.expected("`along` and the slip's velocity, as in `friction mu*lambda1 along dot(x)`");
        }
        self.ending = Some("holding");
        let slip = self.expression()?;
        self.ending = None;
        let holding = self.eat_word("holding").then(|| self.expression()).transpose()?;
        Ok(Item::Friction { label, bound, slip, holding })
    }

    fn when(&mut self) -> Result<Option<Expr>> {
        self.eat_word("when").then(|| self.condition()).transpose()
    }

    pub fn event(&mut self, stops: bool) -> Result<Item> {
        let (label, condition) = (self.label()?, self.when()?);
        self.expect(Tok::Sign(':'), "`:`, as in `event low: phi = 0`")?;
        Ok(Item::Event { label, stops, condition, crossing: self.chain()? })
    }

    pub fn measure(&mut self) -> Result<Item> {
        let label = self.label()?;
        self.declaring = Some(Item::Measure(label.clone(), unread(label.span), None));
        (self.ending, self.in_measure) = (Some("when"), true);
        let formula = self.value();
        (self.ending, self.in_measure) = (None, false);
        Ok(Item::Measure(label, formula?, self.when()?))
    }

    /// `mean(e)` or another form of a measure, if that is next.
    pub fn reduction(&mut self) -> Result<Option<Expr>> {
        let is_call = self.in_measure && self.ahead(1).tok == Tok::Open(Bracket::Round);
        let Some(name) = self.peek().plain_name().filter(|name| is_call && Reduction::named(name).is_some()) else {
            return Ok(None);
        };
        let start = self.take().span;
        let arguments = match Reduction::named(&name) {
            Some(Reduction::Count) => self.bracket_of(|parser, items| {
                let label = parser.label()?;
                let kind =
                    label.index.map_or(Kind::Name(label.name.clone()), |index| Kind::Member(label.name, index.into()));
                items.push(parser.since(label.span, kind));
                Ok(())
            })?,
            _ => self.bracket()?,
        };
        Ok(Some(self.since(start, Kind::Apply(name, 0, arguments))))
    }

    pub fn file_name(&mut self) -> Result<String> {
        let Tok::Text(name) = self.peek().tok.clone() else { return self.expected("a file name in quotation marks") };
        self.take();
        Ok(name)
    }

    pub fn table(&mut self) -> Result<Item> {
        let label = self.name_of_label()?;
        self.declaring = Some(Item::Function(label.clone()));
        self.expect_equals()?;
        Ok(Item::Table { label, file: self.file_name()?, is_linear: self.eat_word("linear") })
    }
}
