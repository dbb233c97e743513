//! The equations of motion, and what follows from them.

use super::Named;
use crate::{Model, System};
use lagrange_sym::mechanics::statics;
use lagrange_sym::printing::{Detail, Format, Line, Notation, Part, Place, Row, Worked, Writer};
use std::fmt;

/// An equation, an expression, or a sentence about an equilibrium. In JSON it is its text.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
#[non_exhaustive]
pub struct Formula {
    /// In plain notation, which a model can use.
    pub text: String,
    /// In LaTeX, as pieces between which a line may break.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub latex: Vec<String>,
    /// The same in pieces that fit a phone's screen.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub narrow_latex: Vec<String>,
}

/// In em, the widest piece for a page and for a phone.
const WIDE: f64 = 40.0;
pub(crate) const NARROW: f64 = 18.0;

impl Formula {
    fn of(row: &Row, latex: Writer) -> Formula {
        Formula {
            text: row.text(latex.plain()),
            latex: row.pieces(latex, WIDE),
            narrow_latex: row.pieces(latex, NARROW),
        }
    }
}

/// One step of a derivation.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// Its equations.
    pub lines: Vec<Formula>,
}

/// The states of rest that have a closed form.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Equilibria {
    /// At most eight.
    pub found: Vec<Rest>,
    /// Whether there are no others, but for whole turns of angles.
    pub complete: bool,
}

/// An equilibrium in symbols, or a family of them. Inputs are held constant.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Rest {
    /// An equation for each multiplier, and each coordinate that is not free.
    pub at: Vec<String>,
    /// The coordinates that may have any value.
    pub free: Vec<String>,
    /// It exists where all of these hold.
    pub conditions: Vec<String>,
    /// Unless it cannot be told.
    pub stability: Option<Stability>,
    /// It has that stability where all of these hold.
    pub stability_conditions: Vec<String>,
    /// Those of small motions without friction: all of them, or none.
    pub squared_frequencies: Vec<String>,
}

/// What becomes of a small disturbance. In JSON it is its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Stability {
    /// It stays small.
    Stable,
    /// It stays small, but for motion along the free coordinates.
    Neutral,
    /// It may grow.
    Unstable,
}

impl Rest {
    fn of(place: &Place, plain: Writer) -> Rest {
        let texts = |lines: &[Line]| lines.iter().map(|line| line.write(plain)).collect();
        let squares = place.squares.iter().filter_map(|line| Some(plain.write(&line.right.as_ref()?.1)));
        Rest {
            at: texts(&place.values),
            free: texts(&place.free),
            conditions: texts(&place.conditions),
            stability: place.stability.map(|stability| match stability {
                statics::Stability::Stable => Stability::Stable,
                statics::Stability::Neutral => Stability::Neutral,
                statics::Stability::Unstable => Stability::Unstable,
            }),
            stability_conditions: texts(&place.stability_conditions),
            squared_frequencies: squares.collect(),
        }
    }
}

/// What `lagrange derive` finds, from [`Model::derivation`] or [`Model::worked_solution`]. It prints as plain text.
///
/// Equations and expressions are in plain notation, which a model can use.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Derivation {
    /// The names of the coordinates.
    pub coordinates: Vec<String>,
    /// The names of the first-order states.
    pub states: Vec<String>,
    /// The names of the parameters.
    pub parameters: Vec<String>,
    /// The names of the inputs.
    pub inputs: Vec<String>,
    /// The `let` lines that a large model's expressions share.
    pub definitions: Vec<String>,
    /// The equations of motion, with friction as slipping.
    pub equations: Vec<String>,
    /// With friction: the equations while all of it sticks, and then how large its forces may be.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub sticking: Vec<String>,
    /// The constraints.
    pub constraints: Vec<String>,
    /// The momentum of each coordinate.
    pub momenta: Named<String>,
    /// With `p_x` for the momentum of `x`, if it has a short closed form.
    pub hamiltonian: Option<String>,
    /// The coordinates that L does not contain.
    pub cyclic: Vec<String>,
    /// The expressions that are conserved.
    pub conserved: Vec<String>,
    /// The cost of the accelerations, unless the model has arbitrary functions.
    pub operations: Option<usize>,
    /// Every step, in a worked solution.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub steps: Option<Vec<Section>>,
    /// In a worked solution that has a Hamiltonian, or where the momenta are first-order states, the rate of each coordinate and of its momentum.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub hamilton_equations: Vec<String>,
    /// In a worked solution, if some were found or there are none.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub equilibria: Option<Equilibria>,
    #[cfg_attr(feature = "serde", serde(skip))]
    sheet: Worked,
}

impl Model {
    /// The equations of motion, the momenta, the Hamiltonian and what is conserved.
    ///
    /// ```
    /// let spring: lagrangian::Model = "T = m/2*dot(x)^2, V = k/2*x^2".parse()?;
    /// let derivation = spring.derivation();
    /// assert_eq!(derivation.equations, ["ddot(x) = -k*x/m"]);
    /// assert_eq!(derivation.momenta.get("x").unwrap(), "m*dot(x)");
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn derivation(&self) -> Derivation {
        self.derived(Detail::Summary)
    }

    /// The same with every step, as a textbook writes it, and with Hamilton's equations and the equilibria.
    pub fn worked_solution(&self) -> Derivation {
        let derivation = self.derived(Detail::Steps);
        Derivation { steps: Some(derivation.sections()), ..derivation }
    }

    fn derived(&self, detail: Detail) -> Derivation {
        let sheet = self.compiler().equations().clone().worked(detail);
        let plain = sheet.writer(Notation::Plain);
        let lines = |part: Part| sheet.part(part).map(|line| line.write(plain)).collect::<Vec<_>>();
        let values = |part: Part| {
            sheet.part(part).filter_map(|line| Some(plain.write(&line.right.as_ref()?.1))).collect::<Vec<_>>()
        };
        Derivation {
            coordinates: self.coordinates(),
            states: self.states(),
            parameters: self.parameters().into_iter().map(|parameter| parameter.0).collect(),
            inputs: self.inputs(),
            definitions: lines(Part::Definitions),
            equations: lines(Part::Equations),
            sticking: [Part::Sticking, Part::Holding].map(lines).concat(),
            constraints: lines(Part::Constraints),
            momenta: self.coordinates().into_iter().zip(values(Part::Momenta)).collect(),
            hamiltonian: values(Part::Hamiltonian).pop(),
            cyclic: sheet.cyclic.clone(),
            conserved: lines(Part::Conserved),
            operations: self.operations(),
            steps: None,
            hamilton_equations: lines(Part::Hamilton),
            equilibria: sheet.resting.as_ref().map(|resting| Equilibria {
                found: resting.places.iter().map(|place| Rest::of(place, plain)).collect(),
                complete: resting.is_complete,
            }),
            sheet,
        }
    }
}

impl Derivation {
    /// All its lines, under their headings and in the order of printing.
    pub fn sections(&self) -> Vec<Section> {
        let section = |(title, rows): (&str, Vec<Row>)| Section {
            title: title.into(),
            lines: rows.iter().map(|row| Formula::of(row, self.sheet.writer(Notation::Latex))).collect(),
        };
        self.sheet.sections().into_iter().map(section).collect()
    }

    /// As part of a LaTeX document.
    pub fn latex(&self) -> String {
        self.sheet.write(Format::Latex)
    }

    /// As a whole LaTeX document, on A4 paper.
    pub fn latex_document(&self) -> String {
        self.sheet.write(Format::LatexDocument)
    }

    /// As Markdown that GitHub renders, with the mathematics between `$$`.
    pub fn markdown(&self) -> String {
        self.sheet.write(Format::Markdown)
    }
}

impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.sheet.write(Format::Text))?;
        match (self.operations, &self.steps) {
            (Some(count), None) => writeln!(f, "\nOperations in one evaluation: {count}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Derivation")
            .field("equations", &self.equations)
            .field("constraints", &self.constraints)
            .finish_non_exhaustive()
    }
}
