from craftlab.cli.main import main

main()
