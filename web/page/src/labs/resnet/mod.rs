//! `#/resnet`: a picture in, ten probabilities out.

mod pictures;

use lectern::spec::device::Work;
use lectern::spec::{CLASSES, Classification, DEPTHS, Picture, Reply, Request};
use leptos::prelude::*;

use crate::engine::{Devices, Latest, Role};
use crate::widgets::{bar, choose, format::percent};

pub fn lab() -> AnyView {
    let devices = expect_context::<Devices>();
    let (picture, depth) =
        (RwSignal::new(None::<Picture>), RwSignal::new(DEPTHS[DEPTHS.len() - 1]));
    let device = devices.checked(Work::ResNet);
    let latest = Latest::new(
        move || {
            Some((
                Role::Heavy(device.get()?),
                Request::Classify { depth: depth.get(), picture: picture.get()? },
            ))
        },
        |reply| {
            if let Reply::Classified { answer, ms } = reply { Some((answer, ms)) } else { None }
        },
    );
    // An answer is never shown beside a picture that it is not for.
    let answer = Memo::new(move |_| latest.get().filter(|_| !latest.is_busy()));
    let headline = move || match (picture.get(), answer.get()) {
        (None, _) => "Pick a picture.".into(),
        (Some(_), None) if latest.is_busy() || device.get().is_none() => {
            format!("ResNet-{} is looking…", depth.get())
        }
        (Some(_), None) => String::new(),
        (Some(picture), Some((answer, _))) => describe(&picture, &answer),
    };
    let row = move |class: usize| {
        let chance = move || {
            let answer = answer.get().map(|(answer, _)| answer);
            let chance = answer.as_ref().map(|answer| answer.probabilities()[class]);
            let best = answer.is_some_and(|answer| answer.class() == class);
            view! { {bar(chance.unwrap_or(0.0), None, best)} <b>{chance.map(percent)}</b> }
        };
        view! { <li><span>{CLASSES[class]}</span>{chance}</li> }
    };
    let speed =
        move || Some(format!("It took {:.0} ms on {}.", answer.get()?.1, device.get()?.label()));
    let depths = DEPTHS.map(|depth| (depth, format!("ResNet-{depth}"))).to_vec();
    view! {
        <section>
            <h1>"What is in this picture?"</h1>
            <p class="lead">"A residual network of up to 164 layers looks at 32 × 32 pixels. It knows only ten classes, and will always name one."</p>
            <div class="columns">
                <div>{pictures::gallery(picture)} {pictures::drop_zone(picture)}</div>
                <div>
                    <div class="answer">
                        <figure class="seen">
                            {move || picture.read().as_ref().map(|picture| pictures::draw(picture, "What the network sees".into()))}
                        </figure>
                        <div>
                            <p class="headline" role="status" data-testid="answer">{headline}</p>
                            <p class="note">{speed}</p>
                            {choose("Network", depths, move || depth.get(), move |to| depth.set(to))}
                        </div>
                    </div>
                    {latest.failure()}
                    <ul class="bars" data-testid="classes">{(0..CLASSES.len()).map(row).collect_view()}</ul>
                </div>
            </div>
            <p class="note">
                "After Nie Jinliang (2019), who compared ResNets of these four depths. The networks are the pre-activation ResNets "
                "of He et al. (2016), with weights that we trained. The test images are CIFAR-10's (Krizhevsky, 2009)."
            </p>
        </section>
    }
    .into_any()
}

fn describe(picture: &Picture, answer: &Classification) -> String {
    let guess = format!(
        "It says {} ({}).",
        CLASSES[answer.class()],
        percent(answer.probabilities()[answer.class()])
    );
    match picture.label {
        None => guess,
        Some(label) if label == answer.class() => format!("{guess} That is right."),
        Some(label) => format!("{guess} Wrong: the label is {}.", CLASSES[label]),
    }
}
