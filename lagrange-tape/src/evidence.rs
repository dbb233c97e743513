//! What the numerics tell the algebra of a claim about a motion.

pub enum Evidence {
    /// `units` are the parameters of value 1 without which it would not.
    Agrees {
        points: usize,
        gap: f64,
        units: Vec<usize>,
    },
    /// `link` and `component` count from 0. `frame` is where they fail, with these `sides`, and `samples` are frames of
    /// the states that the claim is about.
    Wrong {
        link: usize,
        component: usize,
        frame: Vec<f64>,
        sides: [f64; 2],
        samples: Vec<Vec<f64>>,
    },
    /// The sides differ in this frame, but the run's own error may be the cause.
    Blurred(Vec<f64>),
    Undecided(String),
}

impl Evidence {
    pub const BLURRED: &str = "its sides differ, but by no more than the error of the run may explain";
}
