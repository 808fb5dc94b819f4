from activecc.ui.cli import main

main()
