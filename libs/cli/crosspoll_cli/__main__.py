from crosspoll_cli.main import main

main()
