//! Drives a race, and obeys the training buttons between its slices.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::{FutureExt, StreamExt, future};
use lectern::spec::{Command, Event, Job, Reply};
use lectern::{
    Result,
    device::Device,
    lab::trial,
    train::{Race, Run},
};

use crate::{breathe, post, post_apart};

/// Long enough that reading results back costs little, short enough that Pause feels instant.
const SLICE: Duration = Duration::from_millis(60);

/// A run's checkpoints are this many seconds of its own work apart, and a pause makes one too.
const CHECKPOINTS: f64 = 3.0;

/// How long a run may work on to reach a point at which it can be saved.
const SETTLING: Duration = Duration::from_millis(300);

/// Runs until the race ends or is stopped. Stop is obeyed even in the middle of a download.
pub async fn drive(
    job: Job,
    race: impl Future<Output = Result<Race>>,
    commands: UnboundedReceiver<Command>,
    device: Device,
) -> Result<()> {
    let (sender, others) = mpsc::unbounded();
    let until_stop = commands.take_while(|&command| future::ready(command != Command::Stop));
    let stopped = until_stop
        .all(|command| future::ready(sender.unbounded_send(command).is_ok()))
        .map(|_| Ok(()));
    future::select(pin!(stopped), pin!(obey(job, race, others, device))).await.factor_first().0
}

async fn obey(
    job: Job,
    race: impl Future<Output = Result<Race>>,
    mut commands: UnboundedReceiver<Command>,
    device: Device,
) -> Result<()> {
    let (mut race, mut running) = (race.await?, false);
    // Models are megabytes, so each run's newest is held back until a checkpoint, a pause or its end.
    let (mut models, mut saved) = (BTreeMap::new(), BTreeMap::new());
    while !race.is_over() {
        let command = if running {
            commands.next().now_or_never().unwrap_or(Some(Command::Run))
        } else {
            commands.next().await
        };
        let mut events = match command {
            Some(Command::Run) => race.advance(SLICE).await?,
            Some(Command::Step) => race.step().await?,
            Some(Command::Pause) => Vec::new(),
            Some(Command::Stop) | None => break,
        };
        running = command == Some(Command::Run);
        let is_due = |run: &&mut Run| {
            let (step, seconds) = saved.get(&run.index).copied().unwrap_or((0, 0.0));
            run.step() > step && (!running || run.seconds() > seconds + CHECKPOINTS)
        };
        let mut due: Vec<_> = race.runs().iter_mut().filter(is_due).collect();
        for run in due.iter_mut().filter(|_| command != Some(Command::Step)) {
            run.settle(SETTLING, &mut events).await?;
        }
        // A GPU can go wrong at any time, and nothing of this slice is told until it has proved itself.
        trial::spot_check(&device).await?;
        let send = |event| post_apart(job, Reply::Event(event));
        for event in events {
            match event {
                Event::Improved { run, .. } => drop(models.insert(run, event)),
                Event::Ended { run, .. } => {
                    models.remove(&run).into_iter().chain([event]).for_each(send)
                }
                _ => send(event),
            }
        }
        for run in due {
            if let Some(file) = run.save().await? {
                saved.insert(run.index, (run.step(), run.seconds()));
                models.remove(&run.index).into_iter().for_each(send);
                post_apart(job, Reply::Saved { run: run.index, step: run.step(), file });
            }
        }
        post(job, &Reply::Progress(race.progress()));
        if !running {
            std::mem::take(&mut models).into_values().for_each(send);
            post(job, &Reply::Waiting);
        }
        breathe().await;
    }
    Ok(())
}
