//! The cluster of `deploy/nats`, on loopback.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tutela_runtime::nats::{Bus, Tls};

pub struct Cluster {
    folder: Box<Path>,
    urls: Vec<String>,
    nodes: Vec<Child>,
}

impl Cluster {
    pub fn start(folder: &Path) -> std::io::Result<Self> {
        let held = [(); 6].map(|()| TcpListener::bind("127.0.0.1:0"));
        let mut ports = Vec::new();
        for listener in held {
            ports.push(listener?.local_addr()?.port());
        }
        let nodes = ports.chunks(2).map(|ports| format!("127.0.0.1:{}:{}", ports[0], ports[1]));
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/nats/setup.sh");
        let made = Command::new(script).arg(folder).args(nodes).output()?;
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        let urls = String::from_utf8_lossy(&made.stdout).split(',').map(Into::into).collect();

        let mut cluster = Self { folder: folder.into(), urls, nodes: Vec::new() };
        for node in ["node-1", "node-2", "node-3"] {
            let mut server = Command::new("nats-server");
            server.args(["--config", "node.conf"]).current_dir(folder.join(node));
            cluster.nodes.push(server.stderr(Stdio::null()).spawn()?);
        }
        Ok(cluster)
    }

    /// One node, so that messages must cross between nodes.
    pub fn bus(&self, user: &str, node: usize) -> Bus {
        let credentials = std::fs::read_to_string(self.folder.join(format!("{user}.credentials")));
        let tls = Tls { authority: Some(self.folder.join("ca.pem")), identity: None };
        Bus::new(&self.urls[node..=node], Some(&credentials.unwrap()), tls).unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for node in &mut self.nodes {
            node.kill().and_then(|()| node.wait()).ok();
        }
    }
}
