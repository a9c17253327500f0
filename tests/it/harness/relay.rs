//! Fronts for a fake server that work below HTTP: one adds TLS, and one stops in the middle of a response.
//!
//! `tls/` holds a certificate for 127.0.0.1 that lasts until 2120, its key, and its authority, whose key was discarded.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub const AUTHORITY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/harness/tls/authority.pem");
pub const OTHER_AUTHORITY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/harness/tls/other-authority.pem");

/// An `https` address for the server at `url`.
pub fn with_tls(url: &str) -> String {
    let certificate = CertificateDer::from_pem_slice(include_bytes!("tls/loopback.pem")).unwrap();
    let key = PrivatePkcs8KeyDer::from(&include_bytes!("tls/loopback.key.der")[..]);
    #[expect(deprecated, reason = "ring is the only back end that is built")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = builder.with_no_client_auth().with_single_cert(vec![certificate], key.into());
    let (config, url) = (Arc::new(config.unwrap()), url.to_owned());
    listen("https", move |socket| {
        let mut client = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
        let (_, response) = forward(&mut client, &url)?;
        client.write_all(&response)?;
        client.conn.send_close_notify();
        client.flush()
    })
}

/// An address for the model at `url`, where the answers to `task` go silent just before `word`.
pub fn stalling(url: &str, task: &'static str, word: &'static str) -> String {
    let url = url.to_owned();
    listen("http", move |mut client| {
        let (head, response) = forward(&mut client, &url)?;
        if !head.contains(task) {
            return client.write_all(&response);
        }
        client.write_all(&response[..memchr::memmem::find(&response, word.as_bytes()).unwrap()])?;
        io::copy(&mut client, &mut io::sink()).map(drop)
    })
}

fn listen(scheme: &str, serve: impl Fn(TcpStream) -> io::Result<()> + Clone + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{scheme}://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(socket));
        }
    });
    url
}

/// Passes one request on. Gives its head, and the whole response.
fn forward(client: &mut impl Read, url: &str) -> io::Result<(String, Vec<u8>)> {
    let mut client = BufReader::new(client);
    let lines: Vec<String> = client
        .by_ref()
        .lines()
        .take_while(|line| !line.as_ref().is_ok_and(String::is_empty))
        .collect::<io::Result<_>>()?;
    let length = lines.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let head = lines.join("\r\n");
    let mut server = TcpStream::connect(url.trim_start_matches("http://"))?;
    write!(server, "{head}\r\nconnection: close\r\n\r\n")?;
    io::copy(&mut client.take(length.unwrap_or(0)), &mut server)?;
    let mut response = Vec::new();
    server.read_to_end(&mut response)?;
    Ok((head, response))
}
