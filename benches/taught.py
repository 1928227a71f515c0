"""How fast a taught driving fleet decides, beside one that sorts balls."""

import subprocess

import tutela

if __name__ == "__main__":
    subprocess.run([tutela.find_binary().parent / "examples/time_taught"], check=True)
