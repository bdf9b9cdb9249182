from styletwins_workers.main import main

main()
