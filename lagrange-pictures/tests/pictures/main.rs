//! Plots, animations, reports and the pieces for notebooks.

#[cfg(feature = "raster")]
mod animations;
mod browser;
mod notebooks;
mod plots;
mod reports;

use lagrangian::{Error, ErrorKind, Integration, Model};

/// x = cos t.
const SPRING: &str = "params { k = 1 }, T = dot(x)^2/2, V = k/2*x^2, initial { x = 1 }";
const RUNS_OFF: &str = "T = dot(x)^2, V = -x^4, initial { x = 1 }";

fn model(text: &str) -> Model {
    text.parse().unwrap()
}

fn example(name: &str) -> Model {
    Model::from_file(format!("{}/../examples/models/{name}.lag", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn until(until: f64) -> Integration {
    Integration { until, ..Integration::default() }
}

fn go_on(_: f64) -> Result<(), Error> {
    Ok(())
}

/// Cancels once past this share, and holds that the shares rise from 0.
fn cancel_past(limit: f64) -> impl FnMut(f64) -> Result<(), Error> {
    let mut reached = 0.0;
    move |share| {
        assert!((reached..=1.0).contains(&share), "{share} after {reached}");
        reached = share;
        if share > limit { Err(Error::new(ErrorKind::Cancelled, "enough")) } else { Ok(()) }
    }
}
