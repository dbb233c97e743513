//! What the numerics tell the algebra of a claim about a motion.

pub enum Evidence {
    Agrees {
        points: usize,
        gap: f64,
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
    Undecided(String),
}
