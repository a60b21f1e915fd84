"""What removed functions and modules did, in terms of today's libraries. Each loads when it is first used."""
