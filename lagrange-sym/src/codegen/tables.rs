//! A function for each table, which gives a derivative of its spline, and not a number outside its range.

use super::{Language, Solver};
use lagrange_tape::Op;

impl Solver<'_> {
    pub fn table_name(&self, table: usize) -> String {
        format!("{}table{}", if self.target.language == Language::Python { "_" } else { "" }, table + 1)
    }

    /// Those that some function calls, each with the empty lines after it.
    pub fn tables(&self) -> String {
        let (template, brackets) = match self.target.language {
            Language::C => (include_str!("templates/table.c.in"), ["{", "}"]),
            Language::Rust => (include_str!("templates/table.rs.in"), ["[", "]"]),
            Language::Python => (include_str!("templates/table.py.in"), ["[", "]"]),
        };
        let ops = || self.functions.iter().flat_map(|function| &function.code.ops);
        let is_called = |index: usize| ops().any(|op| matches!(*op, Op::Table(own, ..) if usize::from(own) == index));
        let mut out = String::new();
        for (index, table) in self.description.tables.0.iter().enumerate().filter(|table| is_called(table.0)) {
            let row = |(knot, cubic): (&f64, &[f64; 4])| {
                let numbers: Vec<String> = [knot].into_iter().chain(cubic).map(|&value| self.number(value)).collect();
                format!("        {}{}{},", brackets[0], numbers.join(", "), brackets[1])
            };
            let values = [
                ("function", self.table_name(index)),
                ("table", table.name.clone()),
                ("real", self.real().into()),
                ("count", table.cubics.len().to_string()),
                ("end", self.number(table.knots[table.cubics.len()])),
                ("rows", table.knots.iter().zip(&table.cubics).map(row).collect::<Vec<_>>().join("\n")),
            ];
            out += &self.fill(template, &values);
        }
        out
    }
}
