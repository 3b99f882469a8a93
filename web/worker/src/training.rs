//! Drives a race, and obeys the training buttons between its slices.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::{FutureExt, StreamExt, future};
use lectern::spec::{Command, Event, Job, Reply};
use lectern::{Result, train::Race};

use crate::{breathe, post};

/// Long enough that reading results back costs little, short enough that Pause feels instant.
const SLICE: Duration = Duration::from_millis(60);

/// Runs until the race ends or is stopped. Stop is obeyed even in the middle of a download.
pub async fn drive(
    job: Job,
    race: impl Future<Output = Result<Race>>,
    commands: UnboundedReceiver<Command>,
) -> Result<()> {
    let (sender, others) = mpsc::unbounded();
    let until_stop = commands.take_while(|&command| future::ready(command != Command::Stop));
    let stopped = until_stop
        .all(|command| future::ready(sender.unbounded_send(command).is_ok()))
        .map(|_| Ok(()));
    future::select(pin!(stopped), pin!(obey(job, race, others))).await.factor_first().0
}

async fn obey(
    job: Job,
    race: impl Future<Output = Result<Race>>,
    mut commands: UnboundedReceiver<Command>,
) -> Result<()> {
    let (mut race, mut running) = (race.await?, false);
    // Models are megabytes, so each run's newest is held back until the run pauses or ends.
    let mut models = BTreeMap::new();
    while !race.is_over() {
        let command = if running {
            commands.next().now_or_never().unwrap_or(Some(Command::Run))
        } else {
            commands.next().await
        };
        let events = match command {
            Some(Command::Run) => race.advance(SLICE).await?,
            Some(Command::Step) => race.step().await?,
            Some(Command::Pause) => Vec::new(),
            Some(Command::Stop) | None => break,
        };
        running = command == Some(Command::Run);
        let send = |event| post(job, &Reply::Event(event));
        for event in events {
            match event {
                Event::Improved { run, .. } => drop(models.insert(run, event)),
                Event::Ended { run, .. } => {
                    models.remove(&run).into_iter().chain([event]).for_each(send)
                }
                _ => send(event),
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
