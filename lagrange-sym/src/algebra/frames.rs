//! Rotations, and the vectors that they carry.
//!
//! A matrix or a vector is its components in fixed axes. For one that was made with rotations, the graph also remembers
//! their sequence, and its components in the last of these *frames*. There a velocity follows from that of the frame before
//! it by one plane rotation, and a scalar product is the same in any frame. So an energy that is written with rotations comes
//! out as the recursive algorithms of robotics have it.

use super::{Fun, Graph, Id, Uses};
use rustc_hash::FxHashMap;

pub type Triple = [Id; 3];
pub type Rotation = [Triple; 3];

const NOUGHT: Triple = [Id::ZERO; 3];
const IDENTITY: Rotation =
    [[Id::ONE, Id::ZERO, Id::ZERO], [Id::ZERO, Id::ONE, Id::ZERO], [Id::ZERO, Id::ZERO, Id::ONE]];
/// The frame of the fixed axes. Every other comes after its parent.
const FIXED: usize = 0;

#[derive(Clone, Copy)]
struct Frame {
    parent: usize,
    /// Against the parent, with its angular velocity in the frame's own axes.
    turn: (Rotation, Triple),
    /// The same against the fixed axes.
    whole: (Rotation, Triple),
}

#[derive(Clone, Copy)]
struct Carried {
    frame: usize,
    parts: Triple,
    /// Those of its rate, where a sum has given them more cheaply than its own parts would.
    rate: Option<Triple>,
}

/// A velocity in axes that turn with this angular velocity, or that angular velocity itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turning {
    pub spin: Triple,
    pub parts: Triple,
}

#[derive(Clone)]
pub(super) struct Frames {
    all: Vec<Frame>,
    by_rotation: FxHashMap<Rotation, usize>,
    carried: FxHashMap<Triple, Carried>,
    /// For a part of such a velocity without its numeric factor, the whole and the axis.
    parts: FxHashMap<Id, (Turning, usize)>,
}

impl Default for Frames {
    fn default() -> Frames {
        let fixed = Frame { parent: FIXED, turn: (IDENTITY, NOUGHT), whole: (IDENTITY, NOUGHT) };
        Frames {
            all: vec![fixed],
            by_rotation: [(IDENTITY, FIXED)].into_iter().collect(),
            carried: FxHashMap::default(),
            parts: FxHashMap::default(),
        }
    }
}

impl Frames {
    fn of(&self, rows: &[Vec<Id>]) -> Option<usize> {
        let [a, b, c] = rows else { return None };
        self.by_rotation.get(&[a[..].try_into().ok()?, b[..].try_into().ok()?, c[..].try_into().ok()?]).copied()
    }

    fn carrying(&self, vector: &[Id]) -> Option<Carried> {
        self.carried.get(vector).copied()
    }

    /// The frames after the first, up to the second, if that is reached from it.
    fn way(&self, from: usize, mut to: usize) -> Option<Vec<Frame>> {
        let mut way = Vec::new();
        while to > from {
            way.push(self.all[to]);
            to = self.all[to].parent;
        }
        way.reverse();
        (to == from).then_some(way)
    }
}

impl Graph {
    pub fn cross(&mut self, a: Triple, b: Triple) -> Triple {
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
            let first = self.mul(a[i], b[j]);
            self.sub_product(first, a[j], b[i])
        })
    }

    /// a + factor × b
    fn combined(&mut self, a: Triple, factor: Id, b: Triple) -> Triple {
        [0, 1, 2].map(|i| self.add_product(a[i], factor, b[i]))
    }

    fn turned_back(&mut self, rotation: Rotation, vector: Triple) -> Triple {
        [0, 1, 2].map(|j| self.dot(&rotation.map(|row| row[j]), &vector))
    }

    /// These are the parts in a frame of the rate of a vector, or the frame's own angular velocity.
    fn note_velocity(&mut self, frame: Frame, vector: Triple, parts: Triple) {
        let (rotation, spin) = frame.whole;
        let beyond_place = Uses::VELOCITY | Uses::FORCE | Uses::INPUT | Uses::FIRST_ORDER;
        // A frame that is fixed to its parent is one body with that.
        if frame.turn.1 != NOUGHT && !rotation.iter().flatten().chain(&vector).any(|&id| self.uses(id, beyond_place)) {
            for (axis, part) in parts.into_iter().enumerate() {
                let rest = self.split(part).1;
                self.frames.parts.entry(rest).or_insert((Turning { spin, parts }, axis));
            }
        }
    }

    /// The velocity in turning axes that this is known to be a part of, but for a numeric factor.
    pub fn part_of(&self, id: Id) -> Option<(Turning, usize)> {
        self.frames.parts.get(&id).copied()
    }

    fn frame_after(&mut self, parent: usize, turn: (Rotation, Triple)) -> usize {
        let (rows, spin) = self.frames.all[parent].whole;
        let (rows, carried) = (rows.map(|row| self.turned_back(turn.0, row)), self.turned_back(turn.0, spin));
        let whole = (rows, self.combined(carried, Id::ONE, turn.1));
        self.note_velocity(Frame { parent, turn, whole }, NOUGHT, whole.1);
        let Frames { all, by_rotation, .. } = &mut self.frames;
        *by_rotation.entry(rows).or_insert_with(|| {
            all.push(Frame { parent, turn, whole });
            all.len() - 1
        })
    }

    /// a + s [v]× + c [v]×², for the rotation with this angular velocity.
    fn rodrigues(
        &mut self,
        v: Triple,
        diagonal: impl Fn(&mut Graph, usize) -> Id,
        [s, c]: [Id; 2],
        spin: Triple,
    ) -> Rotation {
        let rows = [0, 1, 2].map(|i| {
            [0, 1, 2].map(|j| {
                if i == j {
                    return diagonal(self, i);
                }
                let (both, across) = (self.mul(v[i], v[j]), self.mul(s, v[3 - i - j]));
                let across = if (i + 1) % 3 == j { self.neg(across) } else { across };
                self.add_product(across, c, both)
            })
        });
        self.frame_after(FIXED, (rows, spin));
        rows
    }

    /// The right-handed rotation about a vector of length 1.
    pub fn rotation_about(&mut self, axis: Triple, angle: Id) -> Rotation {
        let (sine, cosine, pace) = (self.apply(Fun::Sin, angle), self.apply(Fun::Cos, angle), self.rate(angle));
        let (sway, versine) = (axis.map(|part| self.rate(part)), self.sub(Id::ONE, cosine));
        let (swing, mut spin) = (self.cross(sway, axis), NOUGHT);
        for (factor, vector) in [(pace, axis), (sine, sway), (versine, swing)] {
            spin = self.combined(spin, factor, vector);
        }
        let diagonal = |graph: &mut Graph, i: usize| {
            let square = graph.mul(axis[i], axis[i]);
            let rest = graph.sub(Id::ONE, square);
            graph.add_product(square, rest, cosine)
        };
        self.rodrigues(axis, diagonal, [sine, versine], spin)
    }

    /// That of a quaternion of any length but 0.
    pub fn rotation_by_quaternion(&mut self, all @ [w, x, y, z]: [Id; 4]) -> Rotation {
        let (v, square) = ([x, y, z], self.dot(&all, &all));
        let (scale, sway, fall) = (self.div(Id::TWO, square), v.map(|part| self.rate(part)), self.neg(w));
        let (swing, fall) = (self.cross(sway, v), self.rate(fall));
        let swing = self.combined(swing, w, sway);
        let spin = self.combined(swing, fall, v).map(|part| self.mul(scale, part));
        let diagonal = |graph: &mut Graph, i: usize| {
            let others = [v[(i + 1) % 3], v[(i + 2) % 3]];
            let square = graph.dot(&others, &others);
            graph.sub_product(Id::ONE, scale, square)
        };
        let sine = self.mul(scale, w);
        self.rodrigues(v, diagonal, [sine, scale], spin)
    }

    /// The product, if both are made of rotations.
    pub fn compose(&mut self, a: &[Vec<Id>], b: &[Vec<Id>]) -> Option<Rotation> {
        let (first, steps) = (self.frames.of(a)?, self.frames.way(FIXED, self.frames.of(b)?)?);
        let last = steps.into_iter().fold(first, |frame, step| self.frame_after(frame, step.turn));
        Some(self.frames.all[last].whole.0)
    }

    /// The angular velocity in its own axes of what is made of rotations: far shorter than RᵀṘ makes it.
    pub fn spin(&self, rows: &[Vec<Id>]) -> Option<Triple> {
        self.frames.of(rows).map(|frame| self.frames.all[frame].whole.1)
    }

    /// Gives the vector back.
    fn remember(&mut self, vector: Vec<Id>, carried: Option<Carried>) -> Vec<Id> {
        let moves = vector.iter().any(|&part| self.uses(part, Uses::VARYING));
        if let (Ok(key), Some(carried)) = (vector[..].try_into(), carried.filter(|own| moves && own.frame != FIXED)) {
            self.frames.carried.entry(key).or_insert(carried);
        }
        vector
    }

    fn carried_rate(&mut self, Carried { frame, parts, rate }: Carried) -> Triple {
        rate.unwrap_or_else(|| {
            let (swing, own) = (self.cross(self.frames.all[frame].whole.1, parts), parts.map(|part| self.rate(part)));
            self.combined(swing, Id::ONE, own)
        })
    }

    /// The parts of a vector of one frame in a later one.
    fn handed_down(&mut self, parts: Triple, from: usize, to: usize) -> Option<Triple> {
        Some(self.frames.way(from, to)?.into_iter().fold(parts, |parts, step| self.turned_back(step.turn.0, parts)))
    }

    pub fn matrix_times(&mut self, rows: &[Vec<Id>], vector: &[Id]) -> Vec<Id> {
        let carried = self.frames.of(rows).zip(vector.try_into().ok());
        let product = rows.iter().map(|row| self.dot(row, vector)).collect();
        self.remember(product, carried.map(|(frame, parts)| Carried { frame, parts, rate: None }))
    }

    pub fn vector_times(&mut self, factor: Id, vector: &[Id]) -> Vec<Id> {
        let carried = self.frames.carrying(vector).map(|Carried { frame, parts, rate }| {
            let rate = rate.filter(|_| !self.uses(factor, Uses::VARYING));
            let mut scaled = |parts: Triple| self.combined(NOUGHT, factor, parts);
            Carried { frame, parts: scaled(parts), rate: rate.map(scaled) }
        });
        let product = vector.iter().map(|&part| self.mul(factor, part)).collect();
        self.remember(product, carried)
    }

    pub fn vector_sum(&mut self, a: &[Id], b: &[Id]) -> Vec<Id> {
        let (sum, carried) = (a.iter().zip(b).map(|(&a, &b)| self.add(a, b)).collect(), self.carried_sum(a, b));
        self.remember(sum, carried)
    }

    fn carried_sum(&mut self, a: &[Id], b: &[Id]) -> Option<Carried> {
        let fixed = |vector: &[Id]| Some(Carried { frame: FIXED, parts: vector.try_into().ok()?, rate: None });
        let [a, b] = [a, b].map(|vector| self.frames.carrying(vector).or_else(|| fixed(vector)));
        let (terms, frame) = ([a?, b?], Some(a?.frame.max(b?.frame)).filter(|&frame| frame != FIXED)?);
        let (mut parts, mut rate) = (NOUGHT, NOUGHT);
        for term in terms {
            let (mut own, mut own_rate) = (term.parts, self.carried_rate(term));
            for step in self.frames.way(term.frame, frame)? {
                [own, own_rate] = [own, own_rate].map(|parts| self.turned_back(step.turn.0, parts));
                self.note_velocity(step, own, own_rate);
            }
            (parts, rate) = (self.combined(parts, Id::ONE, own), self.combined(rate, Id::ONE, own_rate));
        }
        Some(Carried { frame, parts, rate: Some(rate) })
    }

    pub fn vector_rate(&mut self, vector: &[Id]) -> Vec<Id> {
        let carried =
            self.frames.carrying(vector).map(|own| Carried { parts: self.carried_rate(own), rate: None, ..own });
        let rate = vector.iter().map(|&part| self.rate(part)).collect();
        self.remember(rate, carried)
    }

    pub fn scalar_product(&mut self, a: &[Id], b: &[Id]) -> Id {
        let in_one_frame = self.frames.carrying(a).zip(self.frames.carrying(b)).and_then(|(a, b)| {
            let frame = a.frame.max(b.frame);
            self.handed_down(a.parts, a.frame, frame).zip(self.handed_down(b.parts, b.frame, frame))
        });
        match in_one_frame {
            Some((a, b)) => self.dot(&a, &b),
            None => self.dot(a, b),
        }
    }
}
