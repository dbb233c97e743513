//! Scalars, vectors and matrices of expressions.

use crate::algebra::{Fun, Graph, Id};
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
    /// For a product of rotations, the angular velocity in its own axes: far shorter than RᵀṘ makes it.
    pub spin: Option<Vec<Id>>,
}

impl Matrix {
    pub fn transposed(&self) -> Vec<Vec<Id>> {
        (0..self.rows[0].len()).map(|j| self.rows.iter().map(|row| row[j]).collect()).collect()
    }

    /// The right-handed rotation about an axis.
    pub fn rotation(graph: &mut Graph, axis: usize, angle: Id) -> Matrix {
        let (sine, cosine) = (graph.apply(Fun::Sin, angle), graph.apply(Fun::Cos, angle));
        let (mut rows, mut spin) = (vec![vec![Id::ZERO; 3]; 3], vec![Id::ZERO; 3]);
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        (rows[axis][axis], rows[i][i], rows[j][j], rows[j][i], rows[i][j]) =
            (Id::ONE, cosine, cosine, sine, graph.neg(sine));
        spin[axis] = graph.rate(angle);
        Matrix { rows, spin: Some(spin) }
    }
}

pub fn transform(graph: &mut Graph, rows: &[Vec<Id>], vector: &[Id]) -> Vec<Id> {
    rows.iter().map(|row| graph.dot(row, vector)).collect()
}

impl Value {
    pub fn matrix(rows: Vec<Vec<Id>>) -> Value {
        Value::Matrix(Matrix { rows, spin: None })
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
        let shape = if matches!(self, Value::Scalar(_)) { other } else { self };
        Ok(shape.map(|_| pairs.next().map_or(Id::ZERO, |(a, b)| graph.add(a, b))))
    }

    pub fn times(&self, other: &Value, graph: &mut Graph, span: Span) -> Result<Value> {
        Ok(match (self, other) {
            (Value::Scalar(factor), value) | (value, Value::Scalar(factor)) => {
                value.map(|part| graph.mul(*factor, part))
            }
            (Value::Matrix(a), Value::Vector(v)) if a.rows.len() == 1 && a.rows[0].len() == v.len() => {
                Value::Scalar(graph.dot(&a.rows[0], v))
            }
            (Value::Matrix(a), Value::Vector(v)) if a.rows[0].len() == v.len() => {
                Value::Vector(transform(graph, &a.rows, v))
            }
            (Value::Matrix(a), Value::Matrix(b)) if a.rows[0].len() == b.rows.len() => {
                let columns = b.transposed();
                let spin = a.spin.as_ref().zip(b.spin.as_ref()).map(|(outer, inner)| {
                    let carried = transform(graph, &columns, outer);
                    carried.into_iter().zip(inner).map(|(a, &b)| graph.add(a, b)).collect()
                });
                Value::Matrix(Matrix { rows: a.rows.iter().map(|row| transform(graph, &columns, row)).collect(), spin })
            }
            (Value::Vector(_), Value::Vector(_)) => {
                refuse!(span, "a product of two vectors is ambiguous: write either `dot(u, v)` or `cross(u, v)`")
            }
            _ => refuse!(span, "cannot multiply {} by {}", self.describe(), other.describe()),
        })
    }
}
