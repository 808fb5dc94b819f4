from activecc.cli import main

main()
