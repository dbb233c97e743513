//! A model's values by a record.

use super::Named;
use crate::text::{aligned, short};
use std::fmt;

/// What `lagrange fit` finds. It prints as tables.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Fit {
    /// The best values. One that is undetermined is just one of many that do as well.
    pub values: Named,
    /// Their standard errors. One that is undetermined has none.
    pub errors: Named<Option<f64>>,
    /// The rms residual of each measured column.
    pub rms: Named,
    /// Every name in a combination that the data cannot fix.
    pub undetermined: Vec<String>,
    /// What was ignored, and why the result may mislead.
    pub warnings: Vec<String>,
    /// The data and the fitted motion, to be drawn.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub columns: Vec<FittedColumn>,
}

/// One measured quantity of a [`Fit`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FittedColumn {
    /// Its name in the model.
    pub name: String,
    /// The record's times and values.
    pub measured: Vec<[f64; 2]>,
    /// The same of the fitted motion, at even times.
    pub fitted: Vec<[f64; 2]>,
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let header = |cells: &[&str]| [cells.iter().map(|&cell| cell.into()).collect::<Vec<String>>()].into_iter();
        let row = |((name, &value), error): ((&str, &f64), &Option<f64>)| {
            vec![name.into(), short(value, 9), error.map_or("undetermined".into(), |error| short(error, 2))]
        };
        let values =
            header(&["", "value", "standard error"]).chain(self.values.iter().zip(self.errors.values()).map(row));
        let rms = header(&["column", "rms residual"])
            .chain(self.rms.iter().map(|(name, &rms)| vec![name.into(), short(rms, 4)]));
        write!(f, "{}\n{}", aligned(&values.collect::<Vec<_>>()), aligned(&rms.collect::<Vec<_>>()))
    }
}
