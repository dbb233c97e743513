//! Scalars, vectors and matrices of expressions.

use crate::algebra::{Graph, Id, transposed};
use crate::source::refuse;
use crate::{Result, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(Id),
    Vector(Vec<Id>),
    Matrix(Matrix),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: Vec<Vec<Id>>,
}

pub fn transform(graph: &mut Graph, rows: &[Vec<Id>], vector: &[Id]) -> Vec<Id> {
    rows.iter().map(|row| graph.dot(row, vector)).collect()
}

impl Value {
    pub fn matrix(rows: Vec<Vec<Id>>) -> Value {
        Value::Matrix(Matrix { rows })
    }

    pub fn rotation(rows: [[Id; 3]; 3]) -> Value {
        Value::matrix(rows.map(Vec::from).into())
    }

    pub fn scaled(&self, factor: Id, graph: &mut Graph) -> Value {
        match self {
            Value::Vector(parts) => Value::Vector(graph.vector_times(factor, parts)),
            other => other.map(|part| graph.mul(factor, part)),
        }
    }

    pub fn rate(&self, graph: &mut Graph) -> Value {
        match self {
            Value::Vector(parts) => Value::Vector(graph.vector_rate(parts)),
            other => other.map(|part| graph.rate(part)),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Value::Scalar(_) => "a scalar".into(),
            Value::Vector(parts) => format!("a vector of {} components", parts.len()),
            Value::Matrix(matrix) => format!("a {}×{} matrix", matrix.rows.len(), matrix.rows[0].len()),
        }
    }

    pub fn components(&self) -> Vec<Id> {
        match self {
            Value::Scalar(id) => vec![*id],
            Value::Vector(parts) => parts.clone(),
            Value::Matrix(matrix) => matrix.rows.concat(),
        }
    }

    pub fn scalar(&self, span: Span) -> Result<Id> {
        match self {
            Value::Scalar(id) => Ok(*id),
            other => refuse!(span, "this is {}, but a scalar is needed", other.describe()),
        }
    }

    pub fn map(&self, mut change: impl FnMut(Id) -> Id) -> Value {
        match self {
            Value::Scalar(id) => Value::Scalar(change(*id)),
            Value::Vector(parts) => Value::Vector(parts.iter().map(|&part| change(part)).collect()),
            Value::Matrix(matrix) => {
                Value::matrix(matrix.rows.iter().map(|row| row.iter().map(|&a| change(a)).collect()).collect())
            }
        }
    }

    pub fn try_map(&self, change: impl FnMut(Id) -> Result<Id>) -> Result<Value> {
        let mut changed = self.components().into_iter().map(change).collect::<Result<Vec<Id>>>()?.into_iter();
        Ok(self.map(|part| changed.next().unwrap_or(part)))
    }

    /// The components of both, side by side. A plain 0 matches any shape.
    pub fn paired(&self, other: &Value, span: Span) -> Result<Vec<(Id, Id)>> {
        match (self, other) {
            (Value::Scalar(a), Value::Scalar(b)) => Ok(vec![(*a, *b)]),
            (Value::Scalar(Id::ZERO), _) => Ok(other.components().into_iter().map(|b| (Id::ZERO, b)).collect()),
            (_, Value::Scalar(Id::ZERO)) => Ok(self.components().into_iter().map(|a| (a, Id::ZERO)).collect()),
            _ if self.describe() == other.describe() => {
                Ok(self.components().into_iter().zip(other.components()).collect())
            }
            _ => refuse!(span, "the sizes differ: {} and {}", self.describe(), other.describe()),
        }
    }

    pub fn plus(&self, other: &Value, graph: &mut Graph, span: Span) -> Result<Value> {
        let mut pairs = self.paired(other, span)?.into_iter();
        if let (Value::Vector(a), Value::Vector(b)) = (self, other) {
            return Ok(Value::Vector(graph.vector_sum(a, b)));
        }
        let shape = if matches!(self, Value::Scalar(_)) { other } else { self };
        Ok(shape.map(|_| pairs.next().map_or(Id::ZERO, |(a, b)| graph.add(a, b))))
    }

    pub fn times(&self, other: &Value, graph: &mut Graph, span: Span) -> Result<Value> {
        Ok(match (self, other) {
            (Value::Scalar(factor), value) | (value, Value::Scalar(factor)) => value.scaled(*factor, graph),
            (Value::Matrix(a), Value::Vector(v)) if a.rows.len() == 1 && a.rows[0].len() == v.len() => {
                Value::Scalar(graph.dot(&a.rows[0], v))
            }
            (Value::Matrix(a), Value::Vector(v)) if a.rows[0].len() == v.len() => {
                Value::Vector(graph.matrix_times(&a.rows, v))
            }
            (Value::Matrix(a), Value::Matrix(b)) if let Some(rows) = graph.compose(&a.rows, &b.rows) => {
                Value::rotation(rows)
            }
            (Value::Matrix(a), Value::Matrix(b)) if a.rows[0].len() == b.rows.len() => {
                let columns = transposed(&b.rows);
                Value::matrix(a.rows.iter().map(|row| transform(graph, &columns, row)).collect())
            }
            (Value::Vector(_), Value::Vector(_)) => {
                refuse!(span, "a product of two vectors is ambiguous: write either `dot(u, v)` or `cross(u, v)`")
            }
            _ => refuse!(span, "cannot multiply {} by {}", self.describe(), other.describe()),
        })
    }
}
