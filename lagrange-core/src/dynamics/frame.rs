//! The array that kernels read.

use lagrange_tape::{Layout, Real};
use std::ops::{Deref, DerefMut};

/// The coordinates, the velocities and the first-order states: what a method advances.
pub type StateVector<T = f64> = Vec<T>;

/// A value for each entry of a [`Layout`]. As a slice, it takes the layout's ranges and entries.
#[derive(Clone)]
pub struct Frame<T = f64> {
    layout: Layout,
    values: Vec<T>,
}

impl<T: Real> Frame<T> {
    pub fn new(layout: Layout) -> Self {
        Frame { layout, values: vec![T::splat(0.0); layout.size()] }
    }

    pub fn map<U>(&self, convert: impl FnMut(T) -> U) -> Frame<U> {
        Frame { layout: self.layout, values: self.values.iter().copied().map(convert).collect() }
    }

    #[inline(always)]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    #[inline(always)]
    pub fn state(&self) -> &[T] {
        &self.values[self.layout.state()]
    }

    #[inline(always)]
    pub fn state_mut(&mut self) -> &mut [T] {
        &mut self.values[self.layout.state()]
    }

    pub fn coordinates(&self) -> &[T] {
        &self.values[self.layout.coordinates()]
    }

    pub fn velocities(&self) -> &[T] {
        &self.values[self.layout.velocities()]
    }

    pub fn first_order(&self) -> &[T] {
        &self.values[self.layout.first_order()]
    }

    #[inline(always)]
    pub fn time(&self) -> T {
        self.values[self.layout.time()]
    }

    #[inline(always)]
    pub fn set_time(&mut self, time: T) {
        self.values[self.layout.time()] = time;
    }

    pub fn inputs(&self) -> &[T] {
        &self.values[self.layout.inputs()]
    }

    pub fn inputs_mut(&mut self) -> &mut [T] {
        &mut self.values[self.layout.inputs()]
    }

    pub fn accelerations(&self) -> &[T] {
        &self.values[self.layout.accelerations()]
    }

    pub fn multipliers(&self) -> &[T] {
        &self.values[self.layout.multipliers()]
    }

    /// The accelerations, the first-order rates and the multipliers.
    #[inline(always)]
    pub fn unknowns(&self) -> &[T] {
        &self.values[self.layout.unknowns()]
    }

    #[inline(always)]
    pub fn unknowns_mut(&mut self) -> &mut [T] {
        &mut self.values[self.layout.unknowns()]
    }

    /// The time derivative of each entry of the state.
    pub fn state_rates(&self) -> impl Iterator<Item = T> {
        self.layout.state().map(|entry| self.values[self.layout.rate_of(entry)])
    }
}

impl<T> Deref for Frame<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values
    }
}

impl<T> DerefMut for Frame<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}
