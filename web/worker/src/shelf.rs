//! Things that are dear to load.

use std::cell::RefCell;
use std::rc::Rc;

use futures::lock::Mutex;
use lectern::Result;

type Place<V> = Rc<Mutex<Option<Rc<V>>>>;

/// Keeps the things that were wanted last. Requests that come during a load wait for it, and a load
/// that fails is tried again by the next.
pub struct Shelf<K, V> {
    places: RefCell<Vec<(K, Place<V>)>>,
    room: usize,
}

impl<K: PartialEq, V> Shelf<K, V> {
    pub fn new(room: usize) -> Self {
        Self { places: RefCell::default(), room }
    }

    pub async fn get(&self, key: K, load: impl Future<Output = Result<V>>) -> Result<Rc<V>> {
        let place = {
            let mut places = self.places.borrow_mut();
            let place = places
                .extract_if(.., |(other, _)| *other == key)
                .last()
                .map(|found| found.1)
                .unwrap_or_default();
            places.insert(0, (key, Place::clone(&place)));
            places.truncate(self.room);
            place
        };
        let mut place = place.lock().await;
        match &*place {
            Some(value) => Ok(value.clone()),
            None => Ok(place.insert(Rc::new(load.await?)).clone()),
        }
    }
}
