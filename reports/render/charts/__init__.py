"""Charts. Each is one small panel, so that the page can lay them out for any width of screen."""
