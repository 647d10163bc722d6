from hearth_cli.main import main

main()
