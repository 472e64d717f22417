"""Invented quotes, each with sentences that might cite it. Model-labelled."""

FAITHFUL = "faithful"

REWORDINGS = {
    "Northwind bought the Leeds bakery from Halden Foods in March for £4 million.": {
        FAITHFUL: "Halden Foods sold the Leeds bakery to Northwind.",
        "swapped": "Halden Foods bought the Leeds bakery from Northwind.",
        "figure": "Northwind paid £14 million for the Leeds bakery.",
        "cause": "Northwind bought the Leeds bakery because it was losing money.",
    },
    "The council closed the footbridge on Monday, and engineers began an inspection.": {
        FAITHFUL: "The footbridge was shut by the council on Monday.",
        "cause": "The council closed the footbridge because engineers found cracks.",
        "overstated": "The council has closed the footbridge for good.",
        "unsaid": "Engineers found the footbridge to be unsafe.",
    },
    "In a trial of 240 adults, the drug did not reduce migraines more than a placebo.": {
        FAITHFUL: "The drug was no better than a placebo against migraines in the trial.",
        "negation": "The drug reduced migraines more than a placebo.",
        "figure": "The trial of the drug had 420 adults.",
        "unsaid": "The drug had side effects in the trial.",
    },
    "Some customers in the north lost power for several hours after the storm.": {
        FAITHFUL: "The storm was followed by power cuts for some northern customers.",
        "overstated": "All customers in the north lost power after the storm.",
        "figure": "Some customers in the north lost power for several days.",
        "unsaid": "The storm brought down power lines in the north.",
    },
    "The central bank may cut rates in the autumn if inflation keeps falling.": {
        FAITHFUL: "Rates could be cut in the autumn if inflation continues to fall.",
        "hedge": "The central bank will cut rates in the autumn.",
        "swapped": "Inflation may keep falling if the central bank cuts rates.",
    },
    "Priya asked Tomas to send the revised budget before the board meets.": {
        FAITHFUL: "Tomas was asked to send the revised budget ahead of the board meeting.",
        "swapped": "Tomas asked Priya to send the revised budget.",
        "overstated": "Tomas sent the revised budget before the board met.",
        "unsaid": "The board will approve the revised budget.",
    },
    "Children who ate breakfast scored higher on reading tests, the survey found.": {
        FAITHFUL: "A survey found better reading scores among children who had breakfast.",
        "cause": "Eating breakfast causes children to read better.",
        "unsaid": "Children who ate breakfast scored higher on maths tests.",
    },
    "Revenue rose 8% to $52 million, while profit fell 3%.": {
        FAITHFUL: "Revenue grew by 8 percent, reaching $52M.",
        "swapped": "Profit rose 8%, while revenue fell 3%.",
        "cause": "Profit fell 3% owing to higher wages.",
        "overstated": "Revenue rose to a record $52 million.",
    },
    "The library never stores passwords, and it encrypts session tokens by default.": {
        FAITHFUL: "Session tokens are encrypted by default.",
        "negation": "The library stores passwords and encrypts session tokens.",
        "overstated": "The library encrypts all data by default.",
        "unsaid": "The library is the most secure of its kind.",
    },
    "Critics claim that the new tax has driven small shops out of the town centre.": {
        FAITHFUL: "According to critics, the new tax has pushed small shops out of the centre.",
        "hedge": "The new tax has driven small shops out of the town centre.",
    },
    "Wolves returned to the valley in 2011, and the deer population has since halved.": {
        FAITHFUL: "Deer numbers have fallen since wolves came back to the valley.",
        "cause": "Wolves have killed half of the deer in the valley.",
        "swapped": "The wolf population has halved since deer returned to the valley.",
    },
    "The kiln releases about 900 tonnes of carbon dioxide a year.": {
        FAITHFUL: "The kiln emits about 900 tonnes of CO2 each year.",
        "figure": "The kiln releases about 900 tonnes of carbon dioxide a day.",
        "overstated": "The kiln releases more than 900 tonnes of carbon dioxide a year.",
        "unsaid": "The kiln is a major source of local air pollution.",
    },
    "Exports from Norway to Japan doubled over the decade, led by salmon.": {
        FAITHFUL: "Norwegian exports to Japan doubled over the decade.",
        "swapped": "Japanese exports to Norway doubled over the decade.",
        "figure": "Exports from Norway to Japan tripled over the decade.",
    },
    "The landlord has not yet agreed to replace the boiler.": {
        FAITHFUL: "So far the landlord has not agreed to a new boiler.",
        "negation": "The landlord has agreed to replace the boiler.",
        "overstated": "The landlord refuses to replace the boiler.",
    },
    "Researchers suspect that a fungus is behind the decline of the island's frogs.": {
        FAITHFUL: "A fungus is suspected of causing the decline of the island's frogs.",
        "hedge": "A fungus is behind the decline of the island's frogs.",
        "overstated": "Researchers have proved that a fungus is killing the island's frogs.",
    },
    "Version 3 starts faster than version 2 but uses more memory.": {
        FAITHFUL: "Version 3 needs more memory than version 2.",
        "swapped": "Version 2 starts faster than version 3.",
        "cause": "Version 3 starts faster because it uses more memory.",
    },
    "Few of the museum's visitors come from abroad, and most arrive by train.": {
        FAITHFUL: "Most visitors reach the museum by train.",
        "negation": "Many of the museum's visitors come from abroad.",
        "unsaid": "The museum is close to a train station.",
    },
    "The airline denied that it had cancelled flights to save fuel.": {
        FAITHFUL: "The airline denied cancelling flights in order to save fuel.",
        "negation": "The airline cancelled flights to save fuel.",
    },
    "Heavy rain washed out the coast road, cutting off two villages for a week.": {
        FAITHFUL: "Two villages were cut off because rain had washed out the coast road.",
        "overstated": "Heavy rain destroyed two villages.",
        "unsaid": "The coast road has been repaired.",
    },
    "Marta Okafor, who founded the clinic, will step down as director in June.": {
        FAITHFUL: "The clinic's founder is leaving the post of director in June.",
        "cause": "Marta Okafor will step down as director because of her health.",
        "unsaid": "Marta Okafor is a doctor.",
    },
}
