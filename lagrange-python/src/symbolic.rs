//! The library's builder, which the package feeds from SymPy's trees.

use crate::errors::raised;
use crate::model::{Model, reader};
use lagrangian::{Error, Function};
use pyo3::prelude::*;

#[pyclass(frozen, eq, hash, from_py_object, module = "lagrangian._native")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Expression(lagrangian::Expression);

#[pyclass(module = "lagrangian._native")]
pub struct Builder(lagrangian::Builder);

fn inner(expressions: Vec<Expression>) -> Vec<lagrangian::Expression> {
    expressions.into_iter().map(|expression| expression.0).collect()
}

#[pymethods]
impl Builder {
    #[new]
    fn new() -> Builder {
        Builder(lagrangian::Builder::new())
    }

    fn coordinate(&mut self, name: &str) -> Expression {
        Expression(self.0.coordinate(name))
    }

    fn parameter(&mut self, name: &str) -> Expression {
        Expression(self.0.parameter(name))
    }

    fn input(&mut self, name: &str) -> Expression {
        Expression(self.0.input(name))
    }

    fn time(&mut self) -> Expression {
        Expression(self.0.time())
    }

    fn pi(&mut self) -> Expression {
        Expression(self.0.pi())
    }

    fn number(&mut self, digits: &str) -> Expression {
        Expression(self.0.number(digits))
    }

    fn sum(&mut self, terms: Vec<Expression>) -> Expression {
        Expression(self.0.sum(&inner(terms)))
    }

    fn product(&mut self, factors: Vec<Expression>) -> Expression {
        Expression(self.0.product(&inner(factors)))
    }

    fn power(&mut self, base: Expression, exponent: Expression) -> Expression {
        Expression(self.0.power(base.0, exponent.0))
    }

    fn call(&mut self, py: Python, function: &str, arguments: Vec<Expression>) -> PyResult<Expression> {
        let unknown = || raised(py, &Error::input(format!("there is no function `{function}`")));
        Ok(Expression(self.0.call(Function::named(function).ok_or_else(unknown)?, &inner(arguments))))
    }

    fn if_positive(&mut self, condition: Expression, then: Expression, otherwise: Expression) -> Expression {
        Expression(self.0.if_positive(condition.0, then.0, otherwise.0))
    }

    fn rate(&mut self, of: Expression) -> Expression {
        Expression(self.0.rate(of.0))
    }

    fn lagrangian(&mut self, lagrangian: Expression) {
        self.0.lagrangian(lagrangian.0);
    }

    fn force(&mut self, coordinate: Expression, force: Expression) {
        self.0.force(coordinate.0, force.0);
    }

    fn constraint(&mut self, function: Expression) {
        self.0.constraint(function.0);
    }

    fn one_sided_constraint(&mut self, function: Expression) {
        self.0.one_sided_constraint(function.0);
    }

    fn names(&self) -> Vec<(Expression, String)> {
        self.0.names().into_iter().map(|(symbol, name)| (Expression(symbol), name)).collect()
    }

    fn build(&self, py: Python, values: Vec<String>, start: Vec<String>) -> PyResult<Model> {
        let builder = self.0.clone();
        Model::made(py, move || reader(&values, &start).build(&builder))
    }
}
