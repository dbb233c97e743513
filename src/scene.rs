//! What a model draws at one state.

use crate::State;
use lagrange_tape::{Drawing, Shape as Kind};

/// What a model's `draw` statements give at one state, in the model's own units.
///
/// ```
/// use lagrangian::{Figure, Shape, System, lagrangian};
///
/// let bead = lagrangian! { T = (dot(x)^2 + dot(y)^2)/2, V = 3*y, constraint y = 0, draw mass([x, y]) };
/// let figure = Figure::with_forces(&bead.state(0.0, &[2.0, 0.0], &[0.0, 0.0])?);
/// assert_eq!(figure.shapes, [Shape::Mass([2.0, 0.0, 0.0])]);
/// assert!((figure.forces[0].vector[1] - 3.0).abs() < 1e-12);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// In the model's order. Every state of a system has the same kinds of shapes.
    pub shapes: Vec<Shape>,
    /// Whether some point was given three components. In a plane, every z is 0.
    pub spatial: bool,
    /// One for each mass and box, if they were asked for and the system has constraints.
    pub forces: Vec<ConstraintForce>,
}

/// One `draw` statement, with its arguments in their order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A ball at a point.
    Mass([f64; 3]),
    /// A block at a point.
    Box([f64; 3]),
    /// A point whose path is drawn.
    Trail([f64; 3]),
    /// A line between two points.
    Rod([f64; 3], [f64; 3]),
    /// A coil between two points.
    Spring([f64; 3], [f64; 3]),
    /// A surface from one point to another, hatched on its right.
    Floor([f64; 3], [f64; 3]),
    /// A ring about the z axis: its centre and radius.
    Circle([f64; 3], f64),
    /// A wheel about the z axis: its centre and radius.
    Pulley([f64; 3], f64),
    /// A cone: its apex, and the centre and radius of its rim.
    Cone([f64; 3], [f64; 3], f64),
    /// A cylinder: the ends of its axis, and its radius.
    Cylinder([f64; 3], [f64; 3], f64),
}

/// The constraints' force on a mass or a box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConstraintForce {
    /// Where the body is.
    pub point: [f64; 3],
    /// The force's components.
    pub vector: [f64; 3],
}

impl Figure {
    /// The shapes at a state, without forces.
    pub fn at(state: &State) -> Figure {
        Figure::new(state, &[])
    }

    /// The shapes, and the least forces on the bodies that do the constraints' virtual work. Where no forces on those
    /// points can do it, all are 0.
    pub fn with_forces(state: &State) -> Figure {
        let bodies = placed(drawings(state)).filter(|(drawing, _)| matches!(drawing.shape, Kind::Mass | Kind::Box));
        Figure::new(state, &bodies.map(|(_, offset)| offset).collect::<Vec<_>>())
    }

    /// `bodies` are the offsets of the points whose forces are wanted.
    fn new(state: &State, bodies: &[usize]) -> Figure {
        let drawings = drawings(state);
        if drawings.is_empty() {
            return Figure { shapes: Vec::new(), spatial: false, forces: Vec::new() };
        }
        let (values, vectors) = lagrange_core::scene(state, bodies);
        let force = |(&offset, vector)| ConstraintForce { point: point(&values, offset), vector };
        Figure {
            shapes: placed(drawings).map(|(drawing, offset)| shape(drawing.shape, &values[offset..])).collect(),
            spatial: drawings.iter().any(|drawing| drawing.spatial),
            forces: bodies.iter().zip(vectors).map(force).collect(),
        }
    }
}

fn drawings(state: &State) -> &[Drawing] {
    &state.instance().description().drawings
}

/// Each drawing, with the offset of its values among those of all.
fn placed(drawings: &[Drawing]) -> impl Iterator<Item = (&Drawing, usize)> {
    drawings.iter().scan(0, |next, drawing| Some((drawing, std::mem::replace(next, *next + drawing.values))))
}

fn point(values: &[f64], offset: usize) -> [f64; 3] {
    std::array::from_fn(|axis| values[offset + axis])
}

fn shape(kind: Kind, values: &[f64]) -> Shape {
    let first = point(values, 0);
    match kind {
        Kind::Mass => Shape::Mass(first),
        Kind::Box => Shape::Box(first),
        Kind::Trail => Shape::Trail(first),
        Kind::Rod => Shape::Rod(first, point(values, 3)),
        Kind::Spring => Shape::Spring(first, point(values, 3)),
        Kind::Floor => Shape::Floor(first, point(values, 3)),
        Kind::Circle => Shape::Circle(first, values[3]),
        Kind::Pulley => Shape::Pulley(first, values[3]),
        Kind::Cone => Shape::Cone(first, point(values, 3), values[6]),
        Kind::Cylinder => Shape::Cylinder(first, point(values, 3), values[6]),
    }
}
