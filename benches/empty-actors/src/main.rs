//! The yardstick for a fleet's speed: round trips a second of actors that do nothing.
//!
//! `empty-actors actix|ractor ACTORS THREADS ROUNDS` prints the rate. Each thread has its own actors.
//! In each round it sends every one a message, and waits for all the replies.

use std::sync::Barrier;
use std::time::Instant;

mod with_actix {
    use actix::{Actor, Addr, AsyncContext, Context, Handler, Message};
    use tokio::sync::oneshot;

    struct Empty(Addr<Caller>);
    pub struct Caller {
        actors: Vec<Addr<Empty>>,
        missing: usize,
        done: Option<oneshot::Sender<()>>,
    }

    #[derive(Message)]
    #[rtype(result = "()")]
    struct Ball;

    #[derive(Message)]
    #[rtype(result = "()")]
    struct Round(oneshot::Sender<()>);

    impl Actor for Empty {
        type Context = Context<Self>;
    }

    impl Actor for Caller {
        type Context = Context<Self>;
    }

    impl Handler<Ball> for Empty {
        type Result = ();

        fn handle(&mut self, ball: Ball, _: &mut Context<Self>) {
            self.0.do_send(ball);
        }
    }

    impl Handler<Round> for Caller {
        type Result = ();

        fn handle(&mut self, Round(done): Round, _: &mut Context<Self>) {
            (self.missing, self.done) = (self.actors.len(), Some(done));
            self.actors.iter().for_each(|actor| actor.do_send(Ball));
        }
    }

    impl Handler<Ball> for Caller {
        type Result = ();

        fn handle(&mut self, _: Ball, _: &mut Context<Self>) {
            self.missing -= 1;
            if let Some(done) = self.done.take_if(|_| self.missing == 0) {
                done.send(()).ok();
            }
        }
    }

    pub fn start(actors: usize) -> impl AsyncFnMut() {
        let caller = Caller::create(|context| {
            let actors = (0..actors).map(|_| Empty(context.address()).start()).collect();
            Caller { actors, missing: 0, done: None }
        });
        async move || {
            let (done, finished) = oneshot::channel();
            caller.do_send(Round(done));
            finished.await.expect("the caller lives");
        }
    }
}

mod with_ractor {
    use ractor::{Actor, ActorProcessingErr, ActorRef};
    use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

    struct Empty(UnboundedSender<()>);

    impl Actor for Empty {
        type Msg = ();
        type State = ();
        type Arguments = ();

        async fn pre_start(&self, _: ActorRef<()>, (): ()) -> Result<(), ActorProcessingErr> {
            Ok(())
        }

        async fn handle(
            &self,
            _: ActorRef<()>,
            (): (),
            (): &mut (),
        ) -> Result<(), ActorProcessingErr> {
            Ok(self.0.send(())?)
        }
    }

    pub async fn start(count: usize) -> impl AsyncFnMut() {
        let ((reply, mut replies), mut actors) = (unbounded_channel(), Vec::new());
        for _ in 0..count {
            actors.push(Empty::spawn(None, Empty(reply.clone()), ()).await.expect("it starts").0);
        }
        async move || {
            actors.iter().for_each(|actor| actor.cast(()).expect("the actor lives"));
            for _ in &actors {
                replies.recv().await;
            }
        }
    }
}

/// The seconds that `rounds` take, once every thread has warmed up.
async fn time(mut round: impl AsyncFnMut(), rounds: usize, ready: &Barrier) -> f64 {
    round().await;
    ready.wait();
    let started = Instant::now();
    for _ in 0..rounds {
        round().await;
    }
    started.elapsed().as_secs_f64()
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [actors, threads, rounds] = [2, 3, 4].map(|at| args[at].parse().expect("a number"));
    let ready = Barrier::new(threads);
    let run = || {
        actix::System::new().block_on(async {
            match args[1].as_str() {
                "actix" => time(with_actix::start(actors / threads), rounds, &ready).await,
                _ => time(with_ractor::start(actors / threads).await, rounds, &ready).await,
            }
        })
    };
    let seconds = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(run)).collect();
        threads.into_iter().map(|it| it.join().expect("no panic")).fold(0.0, f64::max)
    });
    println!("{:.0}", (actors * rounds) as f64 / seconds);
}
