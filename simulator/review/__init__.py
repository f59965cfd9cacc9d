"""One game or position at a time: its story and page, advice, and a seat at the keyboard."""
