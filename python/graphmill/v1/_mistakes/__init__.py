"""The wording of errors. Nothing here is loaded until a program makes a mistake."""
