export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "quiet_hours" and "quietHours" both become "Quiet hours". */
export const inWords = (name) =>
  capital(
    name
      .replace(/[_.]|(?=[A-Z])/g, " ")
      .trim()
      .toLowerCase(),
  );

export const sentence = (text) => capital(/[.!?]$/.test(text) ? text : `${text}.`);

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

export const dollars = (amount) => `$${amount.toFixed(amount && amount < 0.01 ? 4 : 2)}`;

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

const CHANNELS = new Map([
  ["acc", "the web app"],
  ["phone", "your phone"],
]);

export const channelName = (channel) => CHANNELS.get(channel) ?? channel;
