//! `tutela token`.

use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use tutela_hub::{Access, Folder, Token, Tokens, login_link};
use url::{Host, Url};

use crate::data::DataOption;
use crate::failure::require;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    data: DataOption,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a token, and print it once
    Add {
        /// Whose it is. A robot token speaks for the robots NAME and NAME/…
        name: String,
        /// robot, teacher, tracker or viewer
        #[arg(long)]
        role: Access,
        /// Leave out the hub's certificate, for a client that comes through a proxy
        #[arg(long)]
        no_pin: bool,
        /// Also draw, on stderr, a code that logs a tablet in
        #[arg(long)]
        qr: bool,
        /// The hub's address as the tablet reaches it [default: where the hub last listened]
        #[arg(long, requires = "qr")]
        url: Option<Url>,
    },
    /// List the tokens, without their secrets
    List {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Remove a token, and cut its connections
    Revoke {
        /// Whose it is
        name: String,
    },
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let path = args.data.path()?;
    match args.command {
        Command::Add { name, role, no_pin, qr, url } => {
            require!(
                !qr || matches!(role, Access::Teacher | Access::Viewer),
                "--qr logs a browser in, which a {} token cannot",
                role.word()
            );
            let folder = Folder::create(&path)?;
            let url = qr.then(|| address(url, &folder)).transpose()?;
            let token = Tokens::open(&folder)?.add(&name, role)?;
            terminal::print(if no_pin { secret(&token) } else { &token })?;
            url.map_or(Ok(()), |url| draw(&url, &token))
        }
        Command::List { json } => {
            let tokens = Tokens::list_in(&Folder::open(&path)?)?;
            if json {
                return terminal::print(serde_json::json!({ "tokens": tokens }));
            }
            tokens.into_iter().try_for_each(|Token { name, role, added }| {
                terminal::print(format!("{}  {:7}  {name}", added.unwrap_or_default(), role.word()))
            })
        }
        Command::Revoke { name } => {
            Tokens::open(&Folder::open(&path)?)?.revoke(&name)?;
            eprintln!("Revoked `{name}`.");
            Ok(())
        }
    }
}

fn address(given: Option<Url>, folder: &Folder) -> anyhow::Result<Url> {
    let last = folder.contact()?.and_then(|contact| contact.url.parse().ok());
    let url = given.or(last).filter(|url| matches!(url.scheme(), "http" | "https"));
    require!(url.is_some(), "--qr needs the hub's address, such as --url https://hub.example:7878");
    Ok(url.expect("it was just required"))
}

/// A token without its certificate's fingerprint.
fn secret(token: &str) -> &str {
    token.split('.').next().unwrap_or(token)
}

fn draw(url: &Url, token: &str) -> anyhow::Result<()> {
    // A browser has no use for the fingerprint, and the code is half the size without it.
    let code = QrCode::new(login_link(url.as_str(), secret(token))).map_err(anyhow::Error::msg)?;
    // Light on dark, as most terminals are. Cameras read either.
    let mut drawing = code.render::<Dense1x2>();
    eprintln!("{}", drawing.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build());
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_local {
        eprintln!("This leads to {url}, which no other device reaches; see --url.");
    }
    Ok(())
}
