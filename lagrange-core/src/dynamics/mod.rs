//! A [`Dynamics`] is a `frame`, a `mode`, and the `kernels` to evaluate them with. Its work is in `accelerations`,
//! `derivatives`, `constraints`, `switches`, `sharing`, `steady` and `ties`. A public `state` is a snapshot of it.

mod accelerations;
mod constraints;
mod derivatives;
mod frame;
mod kernels;
mod mode;
mod sharing;
mod state;
mod steady;
mod switches;
mod ties;

pub use constraints::{Gaps, Projection};
pub use frame::{Frame, StateVector};
pub use mode::{Digits, Grip, HALFWAY, KinkMode, Mode, RowMode, Share};
pub use state::State;
pub use steady::Steady;

use crate::backend::{Instance, Kernel, Program, reversing};
use crate::fault::{Fault, Result};
use crate::scale::largest;
use kernels::Kernels;
use lagrange_tape::{Description, Interval, Layout, Level, Quantity, short};
use std::sync::Arc;

/// Gives the inputs from the time, the coordinates and the rest of the state.
pub type Control<'a> = Arc<dyn Fn(f64, &[f64], &[f64], &mut [f64]) + Send + Sync + 'a>;

#[derive(Clone)]
pub struct Dynamics<'a> {
    kernels: Kernels,
    frame: Frame,
    mode: Mode,
    control: Option<Control<'a>>,
    steady: Steady,
}

/// A frame with its mode, to come back to.
#[derive(Clone)]
pub struct Snapshot {
    frame: Frame,
    mode: Mode,
}

impl Snapshot {
    pub fn frame(&self) -> &Frame {
        &self.frame
    }
}

/// Refuses slices that do not have one value for each of the things named.
#[cold]
pub fn check_lengths<const K: usize>(count: usize, things: &str, lengths: [usize; K]) -> Result<()> {
    let wrong = lengths.into_iter().find(|&length| length != count);
    wrong.map_or(Ok(()), |length| {
        Err(Fault::input(format!("a slice of length {length} was given, but the number of {things} is {count}")))
    })
}

/// Lets a closure write the frame's inputs. It finds their defaults there, not what it wrote at some trial state.
fn steer(control: &Control, instance: &Instance, frame: &mut Frame) {
    let (layout, time) = (frame.layout(), frame.time());
    let (state, rest) = frame.split_at_mut(layout.inputs().start);
    let inputs = &mut rest[..layout.inputs];
    instance.write_input_defaults(inputs);
    control(time, &state[layout.coordinates()], &state[layout.level(Level::Velocity)], inputs);
}

impl<'a> Dynamics<'a> {
    pub fn new(instance: Instance) -> Self {
        let (mut frame, mode) = (Frame::new(instance.layout()), Mode::new(instance.layout()));
        frame.set_time(instance.description().start_time);
        instance.write_input_defaults(frame.inputs_mut());
        mode.write(&mut frame);
        Dynamics { kernels: Kernels::new(instance), frame, mode, control: None, steady: Steady::default() }
    }

    #[inline(always)]
    pub fn instance(&self) -> &Instance {
        self.kernels.instance()
    }

    /// The same frame and mode with other values of the parameters.
    pub fn set_instance(&mut self, instance: Instance) {
        self.kernels = Kernels::new(instance);
    }

    pub fn description(&self) -> &Description {
        self.instance().description()
    }

    #[inline(always)]
    pub fn layout(&self) -> Layout {
        self.frame.layout()
    }

    #[inline(always)]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// For the state, the time and the inputs. The mode writes its own entries.
    #[inline(always)]
    pub fn frame_mut(&mut self) -> &mut Frame {
        &mut self.frame
    }

    #[inline(always)]
    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    pub fn set_mode(&mut self, mode: &Mode) {
        self.mode.clone_from(mode);
        self.mode.write(&mut self.frame);
    }

    pub fn set_row(&mut self, row: usize, mode: RowMode) {
        let entry = self.layout().masks().start + row;
        (self.mode.rows[row], self.frame[entry]) = (mode, mode.mask());
    }

    pub fn set_side(&mut self, side: usize, value: f64) {
        let entry = self.layout().sides().start + side;
        (self.mode.sides[side], self.frame[entry]) = (value, value);
    }

    /// Gives a friction the sides with which it slips, or takes its force away.
    pub fn set_slip(&mut self, friction: usize, sides: Option<[f64; 2]>) {
        let rows = self.description().frictions[friction].rows();
        rows.zip(sides.unwrap_or_default()).for_each(|(row, side)| self.set_side(row, side));
        self.set_side(self.layout().rows + friction, f64::from(sides.is_some()));
    }

    /// Lets a friction on a line, which other rows keep from slipping, push with all that it can hold.
    pub fn pin(&mut self, friction: usize, side: f64) {
        self.set_slip(friction, Some([side, 0.0]));
        self.set_side(self.layout().rows + friction, 2.0);
    }

    pub fn is_pinned(&self, friction: usize) -> bool {
        self.mode.side(self.layout().rows + friction) > 1.0
    }

    /// Whether a friction may change without a crossing: it is pinned, or slips in a plane.
    pub fn is_unguarded(&self, friction: usize) -> bool {
        self.is_pinned(friction)
            || self.description().frictions[friction].components == 2 && self.grip(friction) == Grip::Slipping
    }

    pub fn grip(&self, friction: usize) -> Grip {
        match self.mode.is_held(self.description().frictions[friction].first_row) || self.is_pinned(friction) {
            true => Grip::Stuck,
            false if self.mode.side(self.layout().rows + friction) > 0.0 => Grip::Slipping,
            false => Grip::Idle,
        }
    }

    /// 1, or −1 where the time runs backwards.
    pub fn sense(&self) -> f64 {
        if self.instance().program().forward().is_some() { -1.0 } else { 1.0 }
    }

    /// Goes over to this program, in which the time runs the other way.
    pub fn reverse(&mut self, program: &Arc<Program>) {
        self.set_instance(self.instance().on(program));
        let layout = self.layout();
        reversing(layout).for_each(|entry| self.frame[entry] = -self.frame[entry]);
        let reversed = |control: Control<'a>| -> Control<'a> {
            Arc::new(move |time, q, rest, inputs| {
                let turned = rest.iter().enumerate().map(|(i, &value)| if i < layout.n { -value } else { value });
                control(-time, q, &turned.collect::<Vec<_>>(), inputs)
            })
        };
        self.control = self.control.take().map(reversed);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { frame: self.frame.clone(), mode: self.mode.clone() }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.frame.copy_from_slice(&snapshot.frame);
        self.mode.clone_from(&snapshot.mode);
    }

    pub fn place(&mut self, time: f64, state: &[f64]) {
        self.frame.state_mut().copy_from_slice(state);
        self.frame.set_time(time);
        self.refresh_inputs();
    }

    pub fn has_control(&self) -> bool {
        self.control.is_some()
    }

    pub fn set_control(&mut self, control: Option<Control<'a>>) {
        self.control = control;
    }

    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        check_lengths(self.layout().inputs, "inputs", [inputs.len()])?;
        if !largest(inputs).is_finite() {
            return Err(Fault::input("an input must be a finite number"));
        }
        self.control = None;
        self.frame.inputs_mut().copy_from_slice(inputs);
        Ok(())
    }

    #[inline]
    pub fn refresh_inputs(&mut self) {
        if let Some(control) = &self.control {
            steer(control, self.kernels.instance(), &mut self.frame);
        }
    }

    /// A quantity at the frame.
    #[inline]
    pub fn get(&mut self, quantity: Quantity) -> &[f64] {
        self.kernels.values(quantity, &self.frame, self.mode.digits)
    }

    /// The same in `f64` alone.
    pub fn get_plain(&mut self, quantity: Quantity) -> &[f64] {
        self.kernels.values(quantity, &self.frame, Digits::Plain)
    }

    /// The same, whatever weakness its formula has.
    pub fn get_checked(&mut self, quantity: Quantity) -> &[f64] {
        self.kernels.values(quantity, &self.frame, Digits::Checked)
    }

    /// The outputs of a quantity's setup.
    pub fn fixed(&mut self, quantity: Quantity) -> &[f64] {
        self.kernels.plain(quantity).fixed()
    }

    /// The kernel that bounds a quantity.
    pub fn bounds(&mut self, quantity: Quantity) -> &mut Kernel<Interval> {
        self.kernels.bounds(quantity)
    }

    /// The kernel of the accelerations and the frame, if those are all that it takes to compute them.
    #[inline(always)]
    pub fn direct(&mut self) -> Option<(&mut Kernel<f64>, &mut [f64])> {
        let Mode { stuck, digits, .. } = &self.mode;
        let is_plain = self.control.is_none() && !self.mode.pivots() && stuck.is_empty() && *digits == Digits::Plain;
        is_plain.then(|| (self.kernels.plain(Quantity::Accelerations), &mut self.frame[..]))
    }

    /// The state for a message, cut short where it is long.
    pub fn describe(&self) -> String {
        let state = self.state();
        let state = state.values();
        let entry = |(i, &value): (usize, &f64)| format!("{} = {}", self.description().state_name(i), short(value, 6));
        state.iter().enumerate().take(12).map(entry).collect::<Vec<_>>().join(", ")
            + if state.len() > 12 { ", …" } else { "" }
    }
}
