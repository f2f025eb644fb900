import { quote } from "@trust-boundary/contract";
import { responseTo } from "./fixture.ts";
import type { Handler } from "./handler.ts";

/** The id of the fixture that is built in. A repository's own fixture of that id takes its place. */
export const WEATHER_FIXTURE = "weather-v1";

/** Made-up weather: by conditions, each city's names and its temperature in Celsius. */
const CITIES: Record<string, Record<string, number>> = {
  sunny: {
    Athens: 27,
    "Beijing|北京": 21,
    Cairo: 33,
    "Cape Town": 22,
    "Delhi|New Delhi": 34,
    Dubai: 37,
    "Lisbon|Lisboa": 24,
    "Los Angeles": 25,
    Madrid: 28,
    "Rome|Roma": 26,
    Sydney: 23,
    Barcelona: 25,
    Johannesburg: 21,
    Santiago: 19,
  },
  "partly cloudy": {
    "Buenos Aires": 20,
    "Guangzhou|广州": 29,
    Istanbul: 19,
    "Mexico City": 22,
    Nairobi: 23,
    "New York|New York City|NYC": 18,
    Paris: 17,
    Seoul: 16,
    "Shenzhen|深圳": 30,
    "Tokyo|東京|东京": 20,
    "Vienna|Wien": 16,
    Washington: 19,
    Melbourne: 17,
  },
  cloudy: {
    Berlin: 14,
    Boston: 13,
    "Chengdu|成都": 19,
    "Hong Kong|香港": 28,
    Lagos: 30,
    Moscow: 8,
    "São Paulo": 23,
    "Shanghai|上海": 22,
    Toronto: 12,
    Warsaw: 11,
    Zürich: 13,
    "Hangzhou|杭州": 23,
  },
  rain: {
    Amsterdam: 12,
    Dublin: 11,
    London: 13,
    Mumbai: 29,
    Seattle: 12,
    "Taipei|台北": 26,
    Vancouver: 11,
  },
  thunderstorms: { Bangkok: 32, Jakarta: 31, Miami: 30, Singapore: 31 },
  windy: { Auckland: 16, Chicago: 10, Copenhagen: 10 },
  fog: { Lima: 18, "San Francisco": 15 },
  snow: { Helsinki: -4, Oslo: -2, Reykjavík: -1, Stockholm: -3 },
};

const RESPONSES = Object.entries(CITIES).flatMap(([conditions, cities]) =>
  Object.entries(cities).flatMap(([names, temperature_c]) =>
    names.split("|").map((city, _, [usual = city]) => ({
      when: { city },
      result: { city: usual, conditions, temperature_c, source: `demo data from ${WEATHER_FIXTURE}` },
    })),
  ),
);

export const weather: Handler = (args, { fixture }) => {
  // A model often adds the country, as in "Lisbon, Portugal".
  const city = String(args.city).split(",")[0] ?? "";
  const found = responseTo(fixture?.responses ?? RESPONSES, args, { ...args, city });
  return found ?? { error: `There is no weather data for ${quote(args.city)}.` };
};
