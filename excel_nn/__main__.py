from excel_nn.cli import main

main()
