from prsolve.cli import main

main()
