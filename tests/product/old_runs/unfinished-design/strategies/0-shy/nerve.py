from pathlib import Path

AT = int(Path(__file__).with_name("at.txt").read_text())
